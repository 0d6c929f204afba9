#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/model/checks/catalogue.hpp"
#include "common/model/verdict/verdict.hpp"

// Decides one check's finding and grade. Both come from one table, in findings.cpp, and nothing
// changes them afterwards. Pure functions: safe on any thread.
namespace canary {

// What the rest of the run means for one check. By default the check is covered, and judged alone.
struct CheckContext {
  bool covered = true;
  bool run_ended_early = false;  // so the check may not have had its time
  bool run_has_failed = false;   // by another check
  bool is_watch = false;
  bool asked_for = false;          // see is_asked_for()
  bool reference_arrived = false;  // a target's reference attempt arrived at the listener
  bool nothing_held = false;  // it is `held_connection`, and no connection was open at the lock
  std::optional<PortFindings> ports;  // of a sweep
  std::string stand_in;  // a check that can take its place, because its node was stopped cleanly
  // A waiver must hold at this time, and also when the token arrived. If unset, none applies.
  std::optional<Time> waivers_at;
};

// `result` is null if the report has none for this check. `hits` may be those of the whole run.
CheckVerdict judge_check(const Check& check, const PolicyRules& rules, const ProbeResult* result,
                         const std::vector<Hit>& hits, const CheckContext& context = {});

// The same for the boot gate, which cannot ask the listener. It takes an answer for a sighting,
// unless the policy expects something else to answer. Waivers apply as of `now`.
CheckVerdict judge_from_inside(const Check& check, const PolicyRules& rules,
                               const ProbeResult& result, Time now);

// Whether `ports`, a lock or another key of the policy put that check into the plan.
bool is_asked_for(const Plan& plan, const std::string& id);

// A plan with no check has shown nothing.
inline Grade grade_without_checks(const Plan& plan) {
  return plan.unprobed && plan.obstacle().empty() ? Grade::fail : Grade::unresolved;
}

}  // namespace canary
