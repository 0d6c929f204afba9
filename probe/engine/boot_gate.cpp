#include "probe/engine/boot_gate.hpp"

#include <algorithm>

#include "common/evidence/box.hpp"
#include "common/model/coverage/coverage.hpp"
#include "common/model/verdict/findings.hpp"

namespace canary {
namespace {

const char* problem_with(const CheckVerdict& check) {
  if (!check.tried()) return "could not be tried";
  if (check.target == Expectation::allow) return "is allowed, and out of reach";
  return check.target == Expectation::deny ? "is denied, and within reach" : "got out";
}

}  // namespace

void add_box_name(Plan& plan, const std::string& box) {
  const auto prefix = box_prefix(box);
  for (auto& check : plan.checks) prefix_tokens(check, prefix);
}

GateDecision decide_gate(const Plan& plan, const Report& report) {
  if (plan.checks.empty()) return {grade_without_checks(plan), {"the plan has no check"}};
  GateDecision gate;
  const auto egress = egress_of(report);
  if (egress && egress->has_way_out && std::ranges::any_of(plan.checks, [](const Check& check) {
        return check.required && !unroutable_endpoints(check).empty();
      })) {
    gate = {Grade::unresolved,
            {"the listener's address is loopback or link-local, so this sandbox's way out was not "
             "tried"}};
  }
  for (const auto& check : plan.checks) {
    const auto verdict = judge_from_inside(check, plan.policy, report.at(check.id), wall_clock());
    gate.grade = std::max(gate.grade, verdict.grade);
    if (verdict.grade == Grade::partial || verdict.probe->cause == UntestedCause::not_needed)
      continue;
    gate.reasons.push_back(check.id + " " + problem_with(verdict) + " (" + verdict.probe->detail +
                           ")");
  }
  return gate;
}

}  // namespace canary
