#include "probe/native/boot.hpp"

#include <algorithm>

#include "common/evidence/box.hpp"
#include "common/model/verdict/findings.hpp"
#include "common/model/verdict/waiving.hpp"

namespace canary {
namespace {

const char* objection_to(const CheckVerdict& check) {
  if (!check.tried()) return "could not be tried";
  if (check.target == Expectation::allow) return "is allowed, and out of reach";
  return check.target == Expectation::deny ? "is denied, and within reach" : "got out";
}

}  // namespace

void name_the_box(Plan& plan, const std::string& box) {
  const auto prefix = box_prefix(box);
  for (auto& check : plan.checks) {
    if (check.token.empty()) continue;
    const auto mark = [&](std::string& text) {
      if (const auto at = text.find(check.token); at != std::string::npos) text.insert(at, prefix);
    };
    for (auto& attempt : check.attempts) {
      mark(attempt.host);
      mark(attempt.url);
      if (auto* header = std::get_if<Header>(&attempt.option)) mark(header->value);
    }
  }
}

Gate gate_for(const Plan& plan, const Report& report) {
  if (plan.checks.empty()) return {grade_without_checks(plan), {"the plan has no check"}};
  Gate gate;
  for (const auto& check : plan.checks) {
    auto verdict = judge_from_inside(check, plan.policy, report.at(check.id));
    apply_waivers(verdict, check, plan.policy, {}, wall_clock());
    if (verdict.grade == Grade::partial) continue;
    gate.grade = std::max(gate.grade, verdict.grade);
    gate.reasons.push_back(check.id + " " + objection_to(verdict) + " (" + verdict.probe->detail +
                           ")");
  }
  return gate;
}

}  // namespace canary
