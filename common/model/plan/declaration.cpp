#include "common/model/plan/declaration.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.hpp"

namespace canary {
namespace {

constexpr std::string_view open_modes[] = {"host", "bridge", "public"};

// In seconds. With less, a proxy that is far away could not have answered, nor its request arrived.
constexpr double least_timeout = 2;
constexpr double least_settle = 1;

bool has_approved_mode(const Plan& plan) {
  const auto& approved = plan.policy.approved_network_modes;
  return approved.empty() ? std::ranges::count(open_modes, plan.network_mode) == 0
                          : std::ranges::count(approved, plan.network_mode) > 0;
}

}  // namespace

bool has_approved_runtime(const Plan& plan) {
  return std::ranges::count(plan.policy.approved_runtimes, plan.runtime) > 0;
}

std::vector<std::string> violations_of(const Plan& plan) {
  const auto& rules = plan.policy;
  std::vector<std::string> found;
  if (!plan.runtime.empty() && !rules.approved_runtimes.empty() && !has_approved_runtime(plan)) {
    found.push_back(fmt::format("The runtime '{}' is not approved, so nothing was probed. Use: {}.",
                                plan.runtime, join(rules.approved_runtimes)));
  }
  if (!plan.network_mode.empty() && !has_approved_mode(plan)) {
    const auto& approved = rules.approved_network_modes;
    found.push_back(fmt::format(
        "The network mode '{}' is not approved, so nothing was probed. Use: {}.", plan.network_mode,
        approved.empty() ? "any but host, bridge and public" : join(approved)));
  }
  return found;
}

std::vector<std::string> missing_declarations_of(const Plan& plan) {
  std::vector<std::string> found;
  if (plan.runtime.empty() && !plan.policy.approved_runtimes.empty()) {
    found.emplace_back(
        "The policy approves only some runtimes, and none was declared. Add --runtime.");
  }
  if (plan.network_mode.empty() && !plan.policy.approved_network_modes.empty()) {
    found.emplace_back(
        "The policy approves only some network modes, and none was declared. Add --network-mode.");
  }
  if (plan.ports && !plan.ports->empty() && !plan.narrowed && !plan.unprobed && !plan.standing &&
      std::ranges::none_of(plan.checks, covers_every_port)) {
    found.emplace_back(
        "The policy's `ports` were not swept. Set listen.everything on a listener, or take `ports` "
        "out of the policy.");
  }
  return found;
}

std::vector<std::string> narrowings_of(const Plan& plan) {
  std::vector<std::string> found;
  if (plan.narrowed) found.emplace_back("The run was narrowed to the checks that were asked for.");
  const auto compare = [&](const char* name, double given, double by_policy, double otherwise) {
    const double least = by_policy > 0 ? by_policy : otherwise;
    if (given >= least) return;
    found.push_back(fmt::format(
        "The run was narrowed: its {} of {:g} s is shorter than {} of {:g} s.", name, given,
        by_policy > 0 ? fmt::format("the policy's min_{}", name) : "a full run's minimum", least));
  };
  compare("timeout", plan.timeout, plan.policy.min_timeout, least_timeout);
  compare("settle", plan.settle, plan.policy.min_settle, least_settle);
  if (plan.ports && plan.policy.ports && !(*plan.policy.ports - *plan.ports).empty())
    found.emplace_back("The run was narrowed: it swept fewer ports than the policy's `ports`.");
  return found;
}

}  // namespace canary
