#include "probe/discovery/name_sources.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

#include "common/base/environment.hpp"
#include "common/base/text.hpp"
#include "probe/discovery/image_tools.hpp"

namespace canary {
namespace {

std::vector<std::string> host_sources(std::istream& nsswitch) {
  std::vector<std::string> sources;
  for (std::string line; std::getline(nsswitch, line);) {
    const auto row = split_words(replaced(line.substr(0, line.find('#')), ":", " "));
    if (row.empty() || row[0] != "hosts") continue;
    std::copy_if(row.begin() + 1, row.end(), std::back_inserter(sources),
                 [](const std::string& word) { return word.find('=') == std::string::npos; });
  }
  return sources;
}

std::istringstream read_nsswitch() {
  return std::istringstream(start_of_file("/etc/nsswitch.conf", std::size_t{1} << 20U));
}

bool path_exists(const char* path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

}  // namespace

bool delegates_look_ups(std::istream& nsswitch, bool has_resolved) {
  const auto asks_another = [&](const std::string& source) {
    constexpr std::string_view own[] = {"files", "dns", "myhostname", "mymachines"};
    if (source == "resolve") return has_resolved;
    return std::ranges::count(own, source) == 0 &&
           !(source.starts_with("mdns") && source.ends_with("_minimal"));
  };
  return std::ranges::any_of(host_sources(nsswitch), asks_another);
}

bool has_resolver_module() {
  auto nsswitch = read_nsswitch();
  return delegates_look_ups(nsswitch, path_exists("/run/systemd/resolve/io.systemd.Resolve") ||
                                          path_exists("/run/dbus/system_bus_socket"));
}

bool has_other_name_sources() {
  auto nsswitch = read_nsswitch();
  const auto is_other = [](const std::string& one) { return one != "files" && one != "dns"; };
  return std::ranges::any_of(host_sources(nsswitch), is_other) || may_bypass_counters();
}

bool has_nscd() { return path_exists("/var/run/nscd/socket"); }

bool may_redirect_sockets() {
  std::string boot_options;
  std::getline(std::ifstream("/proc/cmdline"), boot_options);
  return !environment_variable("LD_PRELOAD").value_or("").empty() ||
         std::ifstream("/etc/ld.so.preload").peek() != EOF ||
         boot_options.find("tsi_hijack") != std::string::npos;  // libkrun
}

bool may_bypass_counters() { return may_redirect_sockets() || has_nscd() || has_resolver_module(); }

}  // namespace canary
