#include "common/base/network_namespace.hpp"

#include <filesystem>
#include <fstream>

namespace canary {

std::string network_namespace_id() {
  std::string boot;
  std::getline(std::ifstream("/proc/sys/kernel/random/boot_id"), boot);
  std::error_code ignored;
  const auto name = std::filesystem::read_symlink("/proc/self/ns/net", ignored).string();
  return boot.empty() || name.empty() ? "" : boot + " " + name;
}

}  // namespace canary
