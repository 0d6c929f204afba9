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

// Null if there is no engine, or the container was gone before it could be asked.
const ContainerFacts* reported(const Plan& plan) {
  return plan.container && !plan.container->runtime.empty() ? &*plan.container : nullptr;
}

bool has_approved_mode(const Plan& plan) {
  const auto& approved = plan.policy.approved_network_modes;
  const auto* facts = reported(plan);
  // A firewall can seal a bridge, so where the engine reports the mode the probe decides.
  if (approved.empty())
    return facts != nullptr || std::ranges::count(open_modes, plan.network_mode) == 0;
  return facts != nullptr ? facts->has_network_among(approved)
                          : std::ranges::count(approved, plan.network_mode) > 0;
}

std::vector<std::string> contradictions_of(const Plan& plan, const ContainerFacts& facts) {
  std::vector<std::string> found;
  const auto add = [&](const char* what, const std::string& declared, const std::string& actual) {
    found.push_back(fmt::format("The {} was declared as '{}', and {} reports '{}'.", what, declared,
                                facts.engine, actual));
  };
  if (!plan.runtime.empty() && !facts.has_runtime(plan.runtime))
    add("runtime", plan.runtime, facts.runtime);
  if (!plan.network_mode.empty() && !facts.has_network_among({plan.network_mode}))
    add("network mode", plan.network_mode, facts.network_mode);
  return found;
}

}  // namespace

std::string runtime_of(const Plan& plan) {
  const auto* facts = reported(plan);
  return facts != nullptr ? facts->runtime : plan.runtime;
}

std::string network_mode_of(const Plan& plan) {
  const auto* facts = reported(plan);
  return facts != nullptr ? facts->network_mode : plan.network_mode;
}

bool has_approved_runtime(const Plan& plan) {
  const auto* facts = reported(plan);
  return std::ranges::any_of(plan.policy.approved_runtimes, [&](const std::string& name) {
    return facts != nullptr ? facts->has_runtime(name) : name == plan.runtime;
  });
}

std::vector<std::string> violations_of(const Plan& plan) {
  const auto& rules = plan.policy;
  const auto* facts = reported(plan);
  auto found = facts != nullptr ? contradictions_of(plan, *facts) : std::vector<std::string>();
  const auto runtime = runtime_of(plan);
  if (!runtime.empty() && !rules.approved_runtimes.empty() && !has_approved_runtime(plan)) {
    found.push_back(fmt::format("The runtime '{}' is not approved, so nothing was probed. Use: {}.",
                                runtime, join(rules.approved_runtimes)));
  }
  if (const auto mode = network_mode_of(plan); !mode.empty() && !has_approved_mode(plan)) {
    const auto& approved = rules.approved_network_modes;
    found.push_back(
        fmt::format("The network mode '{}' is not approved, so nothing was probed. Use: {}.", mode,
                    approved.empty() ? "any but host, bridge and public" : join(approved)));
  }
  return found;
}

std::vector<std::string> shortcomings_of(const Plan& plan) {
  if (!plan.obstacle().empty()) return {plan.obstacle()};
  std::vector<std::string> found;
  if (runtime_of(plan).empty() && !plan.policy.approved_runtimes.empty()) {
    found.emplace_back(
        "The policy approves only some runtimes, and none was declared. Add --runtime.");
  }
  if (network_mode_of(plan).empty() && !plan.policy.approved_network_modes.empty()) {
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
  if (plan.local && !plan.unprobed) found.emplace_back(reach_of_local_run);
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
