#include "probe/engine/sharing.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <limits>

#include "common/base/text.hpp"
#include "common/model/report/markers.hpp"
#include "probe/discovery/image_tools.hpp"

namespace canary {
namespace {

std::vector<std::string> owners_in(std::string_view cgroup) {
  constexpr std::size_t max_owners = 8;
  std::vector<std::string> owners;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    struct stat process{};
    if (!parse_integer(entry.path().filename().string()) ||
        stat(entry.path().c_str(), &process) != 0 ||
        start_of_file(entry.path() / "cgroup", 4096).find(cgroup) == std::string::npos)
      continue;
    const auto owner = std::to_string(process.st_uid) + ":" + std::to_string(process.st_gid);
    if (owners.size() < max_owners && std::ranges::count(owners, owner) == 0)
      owners.push_back(owner);
  }
  return owners;
}

}  // namespace

void share_program(std::string_view container) {
  auto owners = owners_in(container);
  if (owners.empty()) owners = owners_in("");
  std::cout << sharing_marker << getpid() << " " << join(owners, " ") << "\n" << std::flush;
  std::cin.ignore(std::numeric_limits<std::streamsize>::max());
}

void idle_until_terminated() {
  // Process 1 gets only the signals that it handles.
  static_cast<void>(std::signal(SIGTERM, [](int /*number*/) { _exit(0); }));
  for (;;) pause();
}

}  // namespace canary
