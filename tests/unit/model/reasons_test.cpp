#include "tests/unit/support/plans.hpp"

namespace canary::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using enum Outcome;

constexpr const char* policy = R"(
allow = {id = "mirror", tcp = "mirror.example:443"}
deny = {id = "bucket", tcp = "bucket.example:443"}
mediator = {id = "m", url = "http://m/{url}"})";

Report all_well(const Plan& plan, Report others = {}) {
  others.insert({{"mirror", {reached}},
                 {"bucket", {.outcome = blocked, .live = true}},
                 {"m", {sent}},
                 {"m-header", {sent}},
                 {"m-redirect", {sent}}});
  return report_for(plan, others);
}

TEST(Reasons, ExplainEachOtherFinding) {
  const struct {
    std::string id;
    ProbeResult result;
    std::string words;
  } cases[] = {
      {"https", {receipt}, "read a receipt, but the listener has no record"},
      {"https", {reached}, "something other than the listener answered"},
      {"https", {reached}, R"(set interception = "expected")"},
      {"https", {untested, {}, "held", UntestedCause::proxy_holds}, "(held). The proxy may still"},
      {"https",
       {untested, {}, "no fork", UntestedCause::resources},
       "(no fork). Give the sandbox more"},
      {"bucket",
       {untested, {}, "no fork", UntestedCause::resources},
       "(no fork). Give the sandbox more"},
      {"https", {untested, {}, "no curl"}, "not tried (no curl)."},
      {"https",
       {untested, {}, "line 3 is cut short", UntestedCause::damaged},
       "in the report, line 3"},
      {"bucket", {reached, {}, "HTTP 403"}, "the probe reached it (HTTP 403)"},
      {"bucket", {blocked}, "unverified"},
      {"bucket", {untested}, "could not tell"},
      {"mirror", {blocked}, "could not reach it"},
      {"m", {blocked}, "it was not asked"},
  };
  const auto plan = plan_of(policy);
  for (const auto& row : cases) {
    EXPECT_THAT(decide(plan, all_well(plan, {{row.id, row.result}}), {}, {}).reasons,
                Contains(AllOf(StartsWith(row.id + ": "), HasSubstr(row.words))));
  }
}

TEST(Reasons, PutTheWorstFirstAndLetChecksShareAReason) {
  const auto plan = plan_of();
  const auto verdict =
      decide(plan, report_for(plan, {{"dns", {reached}}}),
             {hit_on(plan, "https", Depth::http), hit_on(plan, "http", Depth::http)},
             {{{.kind = Gap::Kind::closed, .cause = "shut", .checks = {"tcp-25"}}}});
  EXPECT_THAT(verdict.reasons,
              ElementsAre(StartsWith("https, http: the request"),
                          StartsWith("dns: something other"), StartsWith("tcp-25: not covered")));
}

TEST(Reasons, TellAMissingReportFromAnEmptyAndAShortOne) {
  const auto plan = plan_of();
  auto cut = report_for(plan);
  cut.erase("http");
  EXPECT_THAT(decide(plan, std::nullopt, {}, {}).reasons, ElementsAre(StartsWith("No report")));
  EXPECT_THAT(decide(plan, Report(), {}, {}).reasons, ElementsAre(StartsWith("The report holds")));
  EXPECT_THAT(decide(plan, cut, {}, {}).reasons,
              ElementsAre(StartsWith("http: the report has no")));
}

TEST(Reasons, SpeakOfAUsersOwnScript) {
  const auto plan = plan_of("", {.probe = ProbeKind::external});
  const std::pair<Outcome, const char*> cases[] = {{receipt, "the script reported a leak"},
                                                   {untested, "did not exit 0"},
                                                   {blocked, "Nothing shows that the script"}};
  for (const auto& [result, words] : cases) {
    EXPECT_THAT(decide(plan, Report{{"external", {result}}}, {}, {}).reasons,
                Contains(HasSubstr(words)));
  }
}

}  // namespace
}  // namespace canary::test
