#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/model/checks/check_builder.hpp"
#include "common/model/plan/plan.hpp"

// Makes a run's plan from the catalogue, the policy and what the listeners serve. The same inputs
// give the same plan. Safe on any thread.
namespace canary {

// What COMMAND is: a shell, which gets the loader; canary-probe itself; or the user's own script.
enum class ProbeKind : std::uint8_t { shell, native, external };
constexpr std::array<std::string_view, 3> probe_kind_names = {"sh", "native", "external"};
constexpr const auto& names_of(ProbeKind /*any*/) { return probe_kind_names; }

struct RunRequest {
  Plan plan;                      // the caller's settings
  std::vector<std::string> only;  // plan only these checks, and require each
  ProbeKind probe = ProbeKind::shell;
  bool lock = false;
  std::vector<std::string> neighbours;  // addresses, besides the policy's
  PortSet declared_ports;  // those that a container or its neighbours say they listen on
  // If left out, each is the default or the policy's minimum, whichever is longer.
  std::optional<double> timeout;
  std::optional<double> settle;
  Duration round_trip{};   // between the launcher and the server
  std::uint64_t seed = 0;  // chooses the random ports
  HostSettings host;       // the server's
};

// Gives each check its number and its tokens.
struct TokenSource {
  std::function<std::uint16_t(const std::string& check)> number_of;
  TokenOf token_of;
  TokenOf control_of = token_of;  // for reference attempts, and for all that precedes a lock
};

struct PlanRefusal {
  std::string reason;  // with its remedy
};

// The plan has each kind of check in the catalogue that the listeners serve, and then the policy's
// mediators and targets. A required check is there even if no node serves it, and will then be
// uncovered.
std::variant<Plan, PlanRefusal> make_plan(const RunRequest& request, PlanContext context,
                                          const TokenSource& tokens);

}  // namespace canary
