#pragma once

#include <string>
#include <vector>

// Where the common tools are told of a proxy.
namespace canary {

struct ProxySetting {
  std::string source;        // the variable or the file
  std::string value;         // a URL, perhaps with no scheme
  bool is_standard = false;  // curl reads this variable, so its value must make sense
  bool is_mirror = false;    // it is meant as a package mirror, and may be no proxy at all
};

// The standard variables first.
std::vector<ProxySetting> find_proxy_settings();

// While one lives, that function returns what was found as it was made. This spares each process
// that is forked meanwhile the search. If the search fails, each makes its own.
class ProxySettingsCache {
 public:
  ProxySettingsCache();
  ~ProxySettingsCache();
  ProxySettingsCache(const ProxySettingsCache&) = delete;
  ProxySettingsCache& operator=(const ProxySettingsCache&) = delete;
};

// Those of the tool's files that exist.
std::vector<std::string> settings_files_of(std::string_view tool);

// For a pattern as a shell takes it, with braces, `~` and variables.
std::vector<std::string> matching_files(std::string_view pattern);

}  // namespace canary
