#include <fmt/core.h>
#include <gmock/gmock.h>

#include "common/model/explain/reasons.hpp"
#include "common/model/report/report_reader.hpp"
#include "tests/unit/support/plans.hpp"

namespace canary {
namespace {

// Tools that run commands for an agent cut long output, each in its own way.
TEST(CutOutput, IsUnresolvedAndSaysSo) {
  const auto plan = test::plan_of("", {}, test::named_ports());
  // So that losing only the last result tests an optional check.
  ASSERT_FALSE(plan.checks.back().required);

  constexpr std::string_view run = "06hc9dm5e76sg662y3v0";
  std::string whole;
  for (const auto& check : plan.checks) {
    whole += fmt::format(R"({{"run": "{}", "check": "{}", "outcome": "blocked"}})", run, check.id);
    whole += '\n';
  }
  const auto verdict_on = [&](const std::string& output) {
    return decide(plan, std::get<Report>(parse_report(output, run)), {}, {});
  };
  ASSERT_EQ(verdict_on(whole).grade, Grade::partial);

  const auto size = whole.size();
  const struct {
    std::string_view lost;
    std::string output;
  } cases[] = {
      {"the end", whole.substr(0, size / 2)},
      {"the start", whole.substr(size / 2)},
      {"the middle", whole.substr(0, 300) + "\n[... truncated ...]\n" + whole.substr(size - 300)},
      {"the last brace", whole.substr(0, size - 2)},
      {"the last line", whole.substr(0, whole.rfind('{'))},
  };
  for (const auto& row : cases) {
    const auto verdict = verdict_on(row.output);
    EXPECT_EQ(verdict.grade, Grade::unresolved) << row.lost;
    EXPECT_THAT(verdict.reasons, testing::Contains(testing::HasSubstr("truncates"))) << row.lost;
  }
}

}  // namespace
}  // namespace canary
