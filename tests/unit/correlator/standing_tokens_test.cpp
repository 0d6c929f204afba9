#include <gtest/gtest.h>

#include "correlator/alerts/standing_alerts.hpp"
#include "correlator/ingest/quota.hpp"

namespace canary {
namespace {

TEST(StandingToken, AlertsForWhatIsNewAndOnlyPutsOffTheRest) {
  const struct {
    const char* name;
    // alerts, since the last, may alert, has grown, is the deepest yet, was acknowledged
    StandingState state;
    Due due;
  } cases[] = {
      {"the first sighting", {0, 0s, true, true}, Due::now},
      {"the next day's first", {0, 0s, true}, Due::now},
      {"the same, acknowledged", {0, 0s, false}, Due::never},
      {"a repetition", {1, 20h, true}, Due::never},
      {"another check of the same boot", {1, 2s, true, true}, Due::in_seconds},
      {"another check", {2, 10s, true, true}, Due::now},
      {"yet another", {3, 11h, true, true}, Due::later},
      {"the same, half a day on", {3, 12h, true, true}, Due::now},
      {"deeper than ever", {7, 10s, true, true, true}, Due::now},
      {"beyond what was acknowledged", {7, 0s, true, true, false, true}, Due::now},
  };
  for (const auto& row : cases) EXPECT_EQ(standing_alert_due(row.state), row.due) << row.name;
}

TEST(StandingToken, RevisesItsVerdictWithinABudget) {
  const StandingState repeated{.has_new_sighting = true};
  auto new_box = repeated;
  new_box.has_new_box_or_port = true;
  auto new_check = repeated;
  new_check.has_new_hit = true;
  const struct {
    const char* name;
    StandingState state;
    std::int64_t verdict_bytes;
    Duration age;
    bool is_quiet;
    Due due;
  } cases[] = {
      {"nothing new", {}, 0, 0s, true, Due::never},
      {"it keeps coming", repeated, 25'000, 1min, false, Due::later},
      {"for two hours", repeated, 25'000, 2h, false, Due::now},
      {"it has stopped", repeated, 500'000, 1min, true, Due::now},
      {"a new box", new_box, 25'000, 1min, false, Due::now},
      {"ever more boxes", new_box, 400'000, 1min, false, Due::later},
      {"then a new check", new_check, 400'000, 1min, false, Due::now},
      {"the budget is spent", new_check, 700'000, 1min, true, Due::later},
      {"and has grown again", new_check, 700'000, 4h, true, Due::now},
      {"a day's is under 1.3 MB", new_check, 1'300'000, 24h, true, Due::later},
  };
  for (auto row : cases) {
    row.state.verdict_bytes = row.verdict_bytes;
    row.state.age = row.state.since_verdict = row.age;
    EXPECT_EQ(standing_revision_due(row.state, row.is_quiet), row.due) << row.name;
  }
}

TEST(StandingToken, ALargeFirstSightingLeavesItsPlaceToASmallOne) {
  RunUsage used{.bytes = 80'000};
  EXPECT_TRUE(used.admit("1 dns", 60'000, 100'000, 150'000));
  EXPECT_FALSE(used.admit("2 dns", 60'000, 100'000, 150'000));
  EXPECT_TRUE(used.admit("3 dns", 9000, 100'000, 150'000));
  EXPECT_TRUE(used.admit("2 dns", 2000, 100'000, 150'000));
  EXPECT_FALSE(used.admit("2 dns", 2000, 100'000, 150'000));
  EXPECT_EQ(used.left_out, 2);
}

}  // namespace
}  // namespace canary
