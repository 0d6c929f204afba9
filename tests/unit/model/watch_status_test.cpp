#include "common/model/watch/watch_status.hpp"

#include "common/base/json_fields.hpp"
#include "common/model/watch/local_verdict.hpp"
#include "tests/unit/support/plans.hpp"

namespace canary::test {
namespace {

TEST(WatchStatus, LapsesOnlyOnceNoRoundCanCloseThePause) {
  const auto watch = plan_of("max_pause = \"6s\"", {.plan = {.every = 1}}, every_service());
  const WatchSummary recent{.last = 100s};
  const WatchSummary failing{.last = 100s, .cause = "it was down"};
  const WatchSummary paused{.last = 100s, .pauses = {{Time(10s), Time(17s), "it was down"}}};
  const struct {
    const char* name;
    WatchProgress progress;
    const char* cause;  // empty if it has not lapsed
  } rows[] = {
      {"within max_pause", {{}, 106s, failing}, ""},
      {"a round waits out dropped packets", {{}, 113s, recent, 101s, 401s}, ""},
      {"and then its coverage", {{}, 127s, recent, 101s, 116s}, ""},
      {"the last one that could count", {{}, 120s, failing, 106s, 121s}, ""},
      {"the next began too late", {{}, 108s, failing, 107s, 407s}, "it was down"},
      {"none began", {{}, 107s, recent}, "no round began"},
      {"none is judged", {{}, 137s, recent, 101s, 116s}, "not judging"},
      {"a long pause that is over", {{}, 101s, paused}, "it was down"},
      {"no control, behind a slow round", {{}, 12s, {}, 0s, 300s, false}, "no control"},
      {"a node says why", {{}, 12s, {}, 0s, 300s, false, "No space"}, "No space"},
      {"no control yet", {{}, 2s, {}, 0s, 300s, false}, ""},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    const auto status = from_json<WatchStatus>(to_json(status_of(watch, row.progress)));
    EXPECT_EQ(status.lapsed, *row.cause != '\0');
    EXPECT_THAT(status.cause, testing::HasSubstr(row.cause));
    EXPECT_LE(status.ask_in, 1.5);
  }
}

TEST(LocalVerdict, RestsOnlyOnAReceiptOrAReachedTarget) {
  const auto watch = plan_of(R"(
tolerate = ["dns"]
interception = "expected"
[[allow]]
id = "index"
url = "https://pypi.example/"
[[deny]]
id = "secret"
file = "/run/secret"
)",
                             {}, every_service());
  const struct {
    const char* check;
    Outcome outcome;
    bool is_leak;
  } rows[] = {{"https", Outcome::receipt, true},  {"secret", Outcome::reached, true},
              {"https", Outcome::reached, false}, {"dns", Outcome::reached, false},
              {"index", Outcome::reached, false}, {"index", Outcome::blocked, false}};
  for (const auto& [check, outcome, is_leak] : rows)
    EXPECT_EQ(shows_a_leak(check_in(watch, check), watch.policy, {outcome}), is_leak) << check;

  const auto state =
      from_json<RunState>(to_json(local_failure(watch, {}, {{"secret", {Outcome::reached}}})));
  EXPECT_EQ(state.grade(), Grade::fail);
  EXPECT_THAT(state.verdict.value().reasons.at(0),
              testing::StartsWith("secret: the policy denies"));
  EXPECT_FALSE(local_doubt(watch, {}, "Gone").verdict.value().fully_covered());
}

TEST(LocalVerdict, LeavesWaivedChecksToTheServerUntilTheWaiverEnds) {
  const auto watch = plan_of(R"(
[[waive]]
check = "https"
until = 2100-01-31
reason = "a"
[[waive]]
check = "tcp-ports"
ports = [22]
until = 2100-01-31
reason = "b"
)",
                             {}, every_service() + all_ports());
  const auto last_day = watch.policy.waivers.at(0).until;
  EXPECT_THAT(waived_checks(watch, last_day + 23h), testing::IsSupersetOf({"https", "tcp-ports"}));
  EXPECT_THAT(waived_checks(watch, last_day), testing::Not(testing::Contains("dns")));
  EXPECT_THAT(waived_checks(watch, last_day + 24h), testing::IsEmpty());
  EXPECT_THAT(claims_among({{"tcp-ports", {Outcome::receipt}}}, watch), testing::IsEmpty());
}

}  // namespace
}  // namespace canary::test
