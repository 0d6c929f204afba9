#pragma once

#include <string>
#include <string_view>
#include <vector>

// Finds every proxy that the environment or the settings of a common tool name. It changes nothing
// in the sandbox. For a process with one thread.
namespace canary {

struct ProxySetting {
  std::string source;        // the variable or the file
  std::string value;         // a URL, perhaps with no scheme
  bool is_standard = false;  // curl reads this variable, so its value must make sense
  bool is_mirror = false;    // it is meant as a package mirror, and may be no proxy at all
};

// The standard variables come first. Throws OutOfResources, since a file that could not be opened
// may have named a proxy.
std::vector<ProxySetting> find_proxy_settings();

// The tool's settings files that exist.
std::vector<std::string> settings_files_of(std::string_view tool);

// Expands a pattern as a shell does, with braces, `~` and variables.
std::vector<std::string> matching_files(std::string_view pattern);
// The same for several, separated by spaces.
std::vector<std::string> files_matching_any(std::string_view patterns);

}  // namespace canary
