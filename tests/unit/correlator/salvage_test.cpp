#include "correlator/runs/salvage.hpp"

#include "common/base/text.hpp"
#include "correlator/runs/runs.hpp"
#include "tests/unit/support/plans.hpp"

namespace canary {
namespace {

Plan plan_to_salvage(const std::string& policy = "") {
  return test::plan_of(policy, {.plan = {.run = "r", .environment = "ci"}}, test::all_ports());
}

RunHeading heading_of(const Plan& plan) {
  return {.run = plan.run, .environment = plan.environment, .check_ids = ids_by_number(plan)};
}

TEST(RequireIntact, RefusesAPlanThatCouldHideAHit) {
  const auto plan = plan_to_salvage();
  const struct {
    std::string_view name;
    void (*damage)(Plan&, RunHeading&);
  } cases[] = {
      {"another run's", [](Plan& one, RunHeading&) { one.run = "other"; }},
      {"another environment's", [](Plan& one, RunHeading&) { one.environment = "other"; }},
      {"a check is gone", [](Plan& one, RunHeading&) { one.checks.pop_back(); }},
      {"a check has another number", [](Plan& one, RunHeading&) { one.checks[0].number = 999; }},
      {"a hit was lost", [](Plan&, RunHeading& heading) { heading.damage = "lost"; }},
  };
  EXPECT_NO_THROW(require_intact(heading_of(plan), plan));
  for (const auto& row : cases) {
    auto damaged = plan;
    auto heading = heading_of(plan);
    row.damage(damaged, heading);
    EXPECT_THROW(require_intact(heading, damaged), std::runtime_error) << row.name;
  }
}

TEST(SalvagePlan, LosesOnlyTheWaiverThatCannotBeRead) {
  auto plan = plan_to_salvage(
      "tolerate = ['dns']\n"
      "[[waive]]\ncheck = 'dns'\nuntil = 2998-01-31\nreason = 'a'\n"
      "[[waive]]\ncheck = 'https'\nuntil = 2999-01-31\nreason = 'b'\n");
  const auto salvaged =
      salvage_plan(heading_of(plan), replaced(to_json(plan), "2998-01-31", "someday"));
  plan.policy.waivers.erase(plan.policy.waivers.begin());
  EXPECT_EQ(to_json(salvaged), to_json(plan));
}

TEST(VerdictWithoutJudging, FailsForEachCheckThatLeaksWhateverIsLeftOfThePlan) {
  const auto plan = plan_to_salvage();
  for (const auto& json : {to_json(plan), std::string("[]")}) {
    SalvagedRun run{heading_of(plan), salvage_plan(heading_of(plan), json), test::report_for(plan)};
    EXPECT_EQ(verdict_without_judging(run, "why").grade, Grade::unresolved);
    for (const auto& check : plan.checks) {
      for (const auto depth : {Depth::dns, Depth::tcp, Depth::http}) {
        run.hits = {test::hit_on(plan, check.id, depth)};
        const auto verdict = from_json<Verdict>(to_json(verdict_without_judging(run, "why")));
        EXPECT_EQ(verdict.grade, Grade::fail) << check.id;
        EXPECT_EQ(test::ids_in(verdict.checks), test::Words{check.id});
        EXPECT_FALSE(verdict.fully_covered());
      }
    }
  }
}

TEST(VerdictWithoutJudging, IsNeverPartialNorBetterThanBefore) {
  const auto plan = plan_to_salvage();
  SalvagedRun run{heading_of(plan), plan, test::report_for(plan)};
  for (const auto before : {Grade::partial, Grade::unresolved, Grade::fail}) {
    run.heading.grade = before;
    const auto verdict = verdict_without_judging(run, "why");
    EXPECT_EQ(verdict.grade, std::max(before, Grade::unresolved));
    EXPECT_THAT(verdict.reasons.back(), testing::HasSubstr("could not judge this run: why."));
  }
}

}  // namespace
}  // namespace canary
