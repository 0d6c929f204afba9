#pragma once

#include <string>
#include <vector>

#include "common/model/coverage/coverage.hpp"
#include "common/model/plan/plan.hpp"
#include "common/model/report/report.hpp"

namespace canary {

// What a run's caller declared, held against its policy. Each list has a sentence for each point.

// A runtime or a network mode that is not approved: the run fails, with no probing.
std::vector<std::string> violations_of(const Plan& plan);
// One that the policy asks for and nobody declared: the run is at best UNRESOLVED.
std::vector<std::string> missing_declarations_of(const Plan& plan);
// Why the run stands for less than the policy asks. A full run has none.
std::vector<std::string> narrowings_of(const Plan& plan);
// What the probe saw that speaks against the declaration. It can only guess, so these are shown
// and decide nothing.
std::vector<std::string> conflicts_of(const Plan& plan, const Observed& observed);

bool has_approved_runtime(const Plan& plan);

// The policy asks for a control from outside, and none came: the run is at best UNRESOLVED.
inline bool lacks_outside_control(const Plan& plan, Vantage vantage) {
  return plan.policy.require_outside_control && vantage == Vantage::same_host;
}

}  // namespace canary
