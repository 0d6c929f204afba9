#include "launcher/watch/round_tracker.hpp"

#include <gmock/gmock.h>

#include "common/model/report/markers.hpp"
#include "common/model/report/report_reader.hpp"
#include "common/model/watch/rounds.hpp"

namespace canary {
namespace {

using Closing = RoundTracker::Closing;
using testing::HasSubstr;

class RoundTrackerTest : public testing::Test {
 protected:
  RoundTrackerTest() {
    tracker.open(
        2,
        {.run = "r2", .deadline = 30, .checks = {{.id = "dns", .required = true}, {.id = "http"}}},
        10s);
  }
  void add_result(const char* check, Outcome outcome, Duration at = 12s) {
    tracker.take_output(report_line("r2", check, {outcome}), at);
  }

  RoundTracker tracker;  // NOLINT(misc-non-private-member-variables-in-classes)
};

TEST_F(RoundTrackerTest, SendsALeakThatArrivesAfterItsRoundHasClosed) {
  add_result("dns", Outcome::blocked);
  add_result("http", Outcome::blocked);
  tracker.mark_sent(tracker.parts_due(13s, Closing::finished).at(0));
  add_result("dns", Outcome::blocked, 14s);
  EXPECT_TRUE(tracker.parts_due(15s, Closing::all).empty());
  add_result("http", Outcome::reached, 16s);
  const auto part = tracker.parts_due(17s, Closing::all).at(0);
  EXPECT_FALSE(part.is_last);
  EXPECT_THAT(part.lines, HasSubstr("reached"));
  tracker.mark_sent(part);
  EXPECT_TRUE(tracker.parts_due(18s, Closing::all).empty());
}

TEST_F(RoundTrackerTest, HoldsResultsUntilTheRoundIsWhole) {
  EXPECT_EQ(tracker.waiting_since(), 10s);
  tracker.take_output("stdout: " + begun_marker("r2") + "\r", 11s);
  EXPECT_EQ(tracker.waiting_since(), std::nullopt);
  add_result("dns", Outcome::blocked);
  EXPECT_FALSE(tracker.awaits_results());
  EXPECT_TRUE(tracker.parts_due(13s, Closing::finished).empty());
  add_result("http", Outcome::blocked);
  const auto part = tracker.parts_due(13s, Closing::finished).at(0);
  EXPECT_TRUE(part.is_last);
  EXPECT_EQ(part.lag, 1s);
  EXPECT_EQ(std::get<Report>(parse_report(part.lines, "r2")).size(), 2U);
  tracker.mark_sent(part);
  EXPECT_TRUE(tracker.parts_due(1h, Closing::all).empty());
}

TEST_F(RoundTrackerTest, SendsWhatMayBeALeakAtOnceAndOnce) {
  add_result("http", Outcome::receipt);
  const auto part = tracker.parts_due(12s, Closing::none).at(0);
  EXPECT_FALSE(part.is_last);
  EXPECT_THAT(part.lines, HasSubstr("receipt"));
  tracker.mark_sent(part);
  EXPECT_TRUE(tracker.parts_due(12s, Closing::finished).empty());
}

TEST_F(RoundTrackerTest, GivesNoMoreRoundsToAProbeThatHasFallenBehind) {
  const Plan watch{.timeout = 3, .every = 5};
  EXPECT_FALSE(tracker.has_room(watch, 15s));
  tracker.take_output(begun_marker("r2"), 11s);
  EXPECT_TRUE(tracker.has_room(watch, 15s));
  tracker.open(3, {.run = "r3", .checks = {{.id = "dns", .required = true}}}, 15s);
  tracker.take_output(begun_marker("r3"), 16s);
  EXPECT_FALSE(tracker.has_room(watch, 20s));
  EXPECT_TRUE(tracker.has_room(watch, 41s));
  add_result("dns", Outcome::blocked);
  EXPECT_TRUE(tracker.has_room(watch, 20s));
}

TEST_F(RoundTrackerTest, ForwardsTheLineOfAProbeWithAnotherProtocolAtOnce) {
  const std::string line = R"({"run":"r2","check":"http","outcome":"blocked","observed":{}})";
  tracker.take_output(line, 12s);
  EXPECT_EQ(tracker.parts_due(12s, Closing::none).at(0).lines, line + "\n");
}

TEST_F(RoundTrackerTest, KeepsOneCopyOfWhatLocalRoundsMayHaveLeaked) {
  for (std::uint32_t i = 0; i < 500; ++i) {
    const auto run = "local" + std::to_string(1000 + i);
    tracker.open(first_local_round + i,
                 {.run = run, .checks = {{.id = "dns", .required = true}, {.id = "http"}}}, 11s);
    tracker.take_output(report_line(run, "dns", {Outcome::blocked}), 12s);
    tracker.take_output(report_line(run, "http", {Outcome::reached}), 12s);
  }
  EXPECT_EQ(tracker.latest_answered(), std::nullopt);
  const auto parts = tracker.parts_due(12s, Closing::finished);
  ASSERT_EQ(parts.size(), 1U);
  EXPECT_FALSE(parts[0].is_last);
  EXPECT_EQ(parts[0].lines, report_line("local1000", "http", {Outcome::reached}));
}

TEST_F(RoundTrackerTest, ClosesARoundWhoseReplyWasLost) {
  tracker.skip(3, "r3");
  const auto part = tracker.parts_due(12s, Closing::finished).at(0);
  EXPECT_TRUE(part.number == 3 && part.is_last && part.lines.empty());
}

TEST_F(RoundTrackerTest, ClosesARoundAtItsDeadline) {
  tracker.take_output(report_line("r9", "dns", {Outcome::blocked}), 12s);
  EXPECT_TRUE(tracker.awaits_results());
  EXPECT_EQ(tracker.parts_due(41s, Closing::finished).at(0).lines, "");
}

TEST_F(RoundTrackerTest, ForgetsSilenceThatASignalMayHaveCaused) {
  add_result("dns", Outcome::blocked, 20s);
  add_result("http", Outcome::receipt, 20s);
  tracker.discard_unless_leak(19s);
  EXPECT_EQ(tracker.parts_due(21s, Closing::all).at(0).lines,
            report_line("r2", "http", {Outcome::receipt}));
}

}  // namespace
}  // namespace canary
