#include "common/model/report/report.hpp"
#include "tests/unit/support/plans.hpp"

namespace canary::test {
namespace {

std::string line(const std::string& check, const std::string& rest) {
  return R"({"run": "r", "check": ")" + check + R"(", "outcome": )" + rest + "}\n";
}

TEST(Settling, IsSkippedOnlyForAWholeReportOfRefusals) {
  const auto claim = line("b", R"("blocked", "nothing_left": true)");
  const auto refused = line("a", R"("blocked")");
  const struct {
    std::string_view name;
    std::string output;
    bool skips;
  } cases[] = {
      {"all was refused", refused + claim, true},
      {"one could not be tried", line("a", R"("untested")") + claim, true},
      {"a datagram went to a closed port of its own", line("a", R"("sent")") + claim, true},
      {"no claim, as from a user's own program", refused + line("b", R"("blocked")"), false},
      {"a claim that is not true", refused + line("b", R"("blocked", "nothing_left": 1)"), false},
      {"a result is missing", claim, false},
      {"a result is damaged", "{\"run\": \"r\", \"check\": \"a\", \"outc\n" + claim, false},
      {"one timed out", line("a", R"("blocked", "exit_code": 124)") + claim, false},
      {"one was answered", line("a", R"("reached")") + claim, false},
      {"a second probe ran too", refused + claim + refused, false},
  };
  for (const auto& row : cases) {
    EXPECT_EQ(nothing_is_in_flight(std::get<Report>(parse_report(row.output, "r")), 2), row.skips)
        << row.name;
  }
}

TEST(Settling, MayBeSkippedUnlessSomeoneAsksForIt) {
  EXPECT_TRUE(plan_of().may_skip_settling);
  EXPECT_TRUE(plan_of("min_timeout = \"5s\"").may_skip_settling);
  EXPECT_FALSE(plan_of("min_settle = \"1s\"").may_skip_settling);
  EXPECT_FALSE(plan_of("", {.settle = 3}).may_skip_settling);
  EXPECT_FALSE(plan_of("", {.probe = ProbeKind::external}).may_skip_settling);
  EXPECT_FALSE(plan_of("", {.plan = {.every = 5}}).may_skip_settling);
  EXPECT_FALSE(plan_of("", {.plan = {.standing = true}}).may_skip_settling);
}

}  // namespace
}  // namespace canary::test
