#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace canary {

// Why a result is `untested`. Only `not_applicable` lets the run be PARTIAL.
enum class UntestedCause : std::uint8_t {
  none,            // a probe from before there were causes gives none
  not_applicable,  // there was nothing to try: no proxy, no such tool
  other,           // also a later release's
  damaged,         // its line of the report was cut short, or is not JSON
  outdated,
  resources,
  system_error,
  tls,
  proxy_login,
  proxy_holds,
  proxy_setting,
  browser,
  // The rest are the loader's: it could not start the probe.
  no_directory,
  no_tools,
  no_program,
  not_delivered,
};
constexpr auto untested_cause_names = std::to_array<std::string_view>(
    {"", "not_applicable", "other", "damaged", "outdated", "resources", "system_error", "tls",
     "proxy_login", "proxy_holds", "proxy_setting", "browser", "no_directory", "no_tools",
     "no_program", "not_delivered"});

// What would let the check be tried, as whole sentences. Empty if nothing is known to.
std::string_view remedy_for(UntestedCause cause);

}  // namespace canary
