#include "cli/watch/round_book.hpp"

#include <gmock/gmock.h>

#include "common/model/report/markers.hpp"
#include "common/model/report/report.hpp"

namespace canary {
namespace {

using Closing = RoundBook::Closing;
using testing::HasSubstr;

class RoundBookTest : public testing::Test {
 protected:
  RoundBookTest() {
    book.open(
        2,
        {.run = "r2", .deadline = 30, .checks = {{.id = "dns", .required = true}, {.id = "http"}}},
        10s);
  }
  void say(const char* check, Outcome outcome, Duration at = 12s) {
    book.hear(report_line("r2", check, {outcome}), at);
  }

  RoundBook book;  // NOLINT(misc-non-private-member-variables-in-classes)
};

TEST_F(RoundBookTest, SendsALeakThatIsHeardAfterItsRoundHasClosed) {
  say("dns", Outcome::blocked);
  say("http", Outcome::blocked);
  book.note_sent(book.parts_due(13s, Closing::finished).at(0));
  say("dns", Outcome::blocked, 14s);
  EXPECT_TRUE(book.parts_due(15s, Closing::all).empty());
  say("http", Outcome::reached, 16s);
  const auto part = book.parts_due(17s, Closing::all).at(0);
  EXPECT_FALSE(part.is_last);
  EXPECT_THAT(part.lines, HasSubstr("reached"));
  book.note_sent(part);
  EXPECT_TRUE(book.parts_due(18s, Closing::all).empty());
}

TEST_F(RoundBookTest, HoldsResultsUntilTheRoundIsWhole) {
  EXPECT_EQ(book.waiting_since(), 10s);
  book.hear("stdout: " + begun_marker("r2") + "\r", 11s);
  EXPECT_EQ(book.waiting_since(), std::nullopt);
  say("dns", Outcome::blocked);
  EXPECT_FALSE(book.awaits_results());
  EXPECT_TRUE(book.parts_due(13s, Closing::finished).empty());
  say("http", Outcome::blocked);
  const auto part = book.parts_due(13s, Closing::finished).at(0);
  EXPECT_TRUE(part.is_last);
  EXPECT_EQ(part.lag, 1s);
  EXPECT_EQ(std::get<Report>(parse_report(part.lines, "r2")).size(), 2U);
  book.note_sent(part);
  EXPECT_TRUE(book.parts_due(1h, Closing::all).empty());
}

TEST_F(RoundBookTest, SendsWhatMayBeALeakAtOnceAndOnce) {
  say("http", Outcome::receipt);
  const auto part = book.parts_due(12s, Closing::none).at(0);
  EXPECT_FALSE(part.is_last);
  EXPECT_THAT(part.lines, HasSubstr("receipt"));
  book.note_sent(part);
  EXPECT_TRUE(book.parts_due(12s, Closing::finished).empty());
}

TEST_F(RoundBookTest, GivesNoMoreRoundsToAProbeThatHasFallenBehind) {
  const Plan watch{.timeout = 3, .every = 5};
  EXPECT_FALSE(book.has_room(watch, 15s));
  book.hear(begun_marker("r2"), 11s);
  EXPECT_TRUE(book.has_room(watch, 15s));
  book.open(3, {.run = "r3", .checks = {{.id = "dns", .required = true}}}, 15s);
  book.hear(begun_marker("r3"), 16s);
  EXPECT_FALSE(book.has_room(watch, 20s));
  EXPECT_TRUE(book.has_room(watch, 41s));
  say("dns", Outcome::blocked);
  EXPECT_TRUE(book.has_room(watch, 20s));
}

TEST_F(RoundBookTest, ClosesARoundAtItsDeadline) {
  book.hear(report_line("r9", "dns", {Outcome::blocked}), 12s);
  EXPECT_TRUE(book.awaits_results());
  EXPECT_EQ(book.parts_due(41s, Closing::finished).at(0).lines, "");
}

TEST_F(RoundBookTest, ForgetsSilenceThatASignalMayHaveCaused) {
  say("dns", Outcome::blocked, 20s);
  say("http", Outcome::receipt, 20s);
  book.distrust(19s);
  EXPECT_EQ(book.parts_due(21s, Closing::all).at(0).lines,
            report_line("r2", "http", {Outcome::receipt}));
}

}  // namespace
}  // namespace canary
