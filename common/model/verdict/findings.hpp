#pragma once

#include "common/model/verdict/verdict.hpp"

// The rules for one check. docs/verdicts.md and docs/policy.md have them as tables.
namespace canary {

// `said` is null if the report has no result for it. `hits` may be those of the whole run.
CheckVerdict judge_check(const Check& check, const PolicyRules& terms, const ProbeResult* said,
                         const std::vector<Hit>& hits, bool covered, bool reference_arrived = false);

// The same for a probe that cannot ask the listener, and so takes an answer for a sighting, unless
// the policy expects something else to answer.
CheckVerdict judge_from_inside(const Check& check, const PolicyRules& terms, const ProbeResult& said);

// Whether `ports`, a lock or another key of the policy put the check into the plan.
bool is_asked_for(const Plan& plan, const CheckVerdict& check);

// A plan with no check has shown nothing.
inline Grade grade_without_checks(const Plan& plan) {
  return plan.unprobed ? Grade::fail : Grade::unresolved;
}

}  // namespace canary
