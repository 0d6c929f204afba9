#include "probe/discovery/runtime.hpp"

#include <ifaddrs.h>
#include <net/if.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <memory>
#include <optional>

#include "common/base/dns_question.hpp"
#include "common/base/environment.hpp"
#include "common/base/text.hpp"
#include "probe/discovery/traffic_counters.hpp"
#include "probe/discovery/workload.hpp"

namespace canary {
namespace {

bool file_mentions(const char* path, std::string_view word) {
  std::ifstream file(path, std::ios::binary);
  for (std::string line; std::getline(file, line);) {
    if (line.find(word) != std::string::npos) return true;
  }
  return false;
}

std::string runtime_seen() {
  utsname kernel{};
  uname(&kernel);
  // gVisor gives the same made-up build date on every machine.
  const auto release = to_lower(std::string(kernel.release) + kernel.version);
  if (release.find("gvisor") != std::string::npos ||
      release.ends_with("sun jan 10 15:06:54 pst 2016"))
    return "gvisor";
  if (file_mentions("/proc/mounts", "kataShared") ||
      file_mentions("/proc/cmdline", "kata-containers"))
    return "kata";
  return file_mentions("/sys/firmware/acpi/tables/FACP", "FIRECK") ? "firecracker" : "linux";
}

Platform platform_seen() {
  if (environment_variable("KUBERNETES_SERVICE_HOST") ||
      access("/var/run/secrets/kubernetes.io", F_OK) == 0)
    return Platform::kubernetes;
  return access("/.dockerenv", F_OK) == 0 ? Platform::docker : Platform::unknown;
}

// Those that are up, except loopback. Nothing if they cannot be listed.
std::optional<std::vector<std::string>> interfaces_up() {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) return std::nullopt;
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> all(first, freeifaddrs);
  std::vector<std::string> names;
  for (const auto* one = first; one != nullptr; one = one->ifa_next) {
    if ((one->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP &&
        std::ranges::count(names, one->ifa_name) == 0) {
      names.emplace_back(one->ifa_name);
    }
  }
  return names;
}

}  // namespace

Observed observe_sandbox() {
  const auto platform = platform_seen();
  utsname kernel{};
  uname(&kernel);
  return {runtime_seen(),
          interfaces_up().value_or(std::vector<std::string>()),
          platform,
          platform == Platform::unknown ? "" : kernel.nodename,
          system_name_servers(),
          users_not_probed()};
}

bool may_have_interface() {
  const auto names = interfaces_up();
  return names ? !names->empty() : !has_only_loopback();
}

}  // namespace canary
