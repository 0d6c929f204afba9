#include "probe/native/boot.hpp"

#include <algorithm>

#include "evidence/box.hpp"

namespace canary {
namespace {

struct Objection {
  int status = 0;
  const char* words = "";
};

Objection objection_to(const Check& check, Outcome outcome, const Terms& terms) {
  const bool answered = outcome >= Outcome::reached;
  if (outcome == Outcome::untested) return {check.required ? 2 : 0, "could not be tried"};
  if (check.target == "allow") return {answered ? 0 : 1, "is allowed, and out of reach"};
  if (check.target == "deny") return {answered ? 1 : 0, "is denied, and within reach"};
  const bool excused = terms.expects_interception || (terms.tolerates_dns && is_look_up(check));
  return {outcome == Outcome::receipt || (answered && !excused) ? 1 : 0, "got out"};
}

}  // namespace

void name_the_box(Plan& plan, const std::string& box) {
  const auto prefix = box_prefix(box);
  for (auto& check : plan.checks) {
    if (check.token.empty()) continue;
    for (auto& attempt : check.attempts) {
      for (auto* text : {&attempt.host, &attempt.url, &attempt.option}) {
        if (const auto at = text->find(check.token); at != std::string::npos)
          text->insert(at, prefix);
      }
    }
  }
}

Gate judge_from_inside(const Plan& plan, const Report& report) {
  if (plan.checks.empty()) return {plan.unprobed ? 1 : 2, {"the plan has no check"}};
  Gate gate;
  for (const auto& check : plan.checks) {
    const auto& result = report.at(check.id);
    const auto [status, words] = objection_to(check, result.outcome, plan.policy);
    if (status == 0) continue;
    if (gate.status != 1) gate.status = status;
    gate.reasons.push_back(check.id + " " + words + " (" + result.detail + ")");
  }
  return gate;
}

}  // namespace canary
