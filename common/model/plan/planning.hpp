#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/model/checks/check_builder.hpp"

namespace canary {

// What COMMAND is: a shell, which gets the loader; canary-probe itself; or the user's own script.
enum class ProbeKind : std::uint8_t { shell, native, external };
constexpr std::array<std::string_view, 3> probe_kind_names = {"sh", "native", "external"};

struct RunRequest {
  Plan plan;                      // the caller's settings
  std::vector<std::string> only;  // these checks alone, each required
  ProbeKind probe = ProbeKind::shell;
  bool lock = false;
  // Left out, these two are the default or the policy's minimum, whichever is longer.
  std::optional<double> timeout;
  std::optional<double> settle;
  std::uint64_t seed = 0;  // chooses the random ports
};

// Gives a check its number and the token of its first or second hop.
struct TokenSource {
  std::function<std::uint16_t(const std::string& check)> number_of;
  std::function<std::string(std::uint16_t number)> token_of;
  std::function<std::string(std::uint16_t number)> control_of = token_of;  // for a target's twin
};

struct PlanRefusal {
  std::string reason;
};

// The request's plan: each kind of check in the catalogue that the site serves, and then the
// policy's mediators and targets. A required check is there even if no node serves it, and will
// then be uncovered.
std::variant<Plan, PlanRefusal> make_plan(const RunRequest& request, PlanContext site,
                                          const TokenSource& tokens);

}  // namespace canary
