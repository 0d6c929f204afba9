#include <gtest/gtest.h>

#include "probe/native/tally.hpp"
#include "probe/native/time_limit.hpp"

namespace canary {
namespace {

using enum Outcome;

std::string told(const std::string& outcome) { return R"(t{"outcome": ")" + outcome + "\"}\n"; }

TEST(TimeLimit, CountsOnlyATickThatWasSleptThrough) {
  const struct {
    std::string_view name;
    Usage after;
    bool idle;
  } cases[] = {
      {"it slept", {50us, 1, 0}, true},
      {"it waited for the CPU", {50us, 0, 0}, false},
      {"it worked, and then slept", {30ms, 1, 0}, false},
      {"it waited for its own pages", {50us, 1, 1}, false},
  };
  for (const auto& row : cases) EXPECT_EQ(was_idle({}, row.after), row.idle) << row.name;
}

TEST(Tally, SaysBlockedOnlyOfATaskThatEndedByItself) {
  const struct {
    std::string_view name;
    std::string said;
    Outcome outcome;
    bool again;
  } cases[] = {
      {"refused", told("blocked") + "f\n", blocked, false},
      {"silence", "q\n", blocked, false},
      {"silence after an answer", told("reached") + "q\n", reached, false},
      {"doubt that was cleared", told("untested") + told("sent") + "f\n", sent, false},
      {"doubt that stands", told("untested") + "f\n", untested, false},
      {"killed", "", untested, true},
      {"killed after it sent", told("sent"), untested, true},
      {"killed after a receipt", told("receipt"), receipt, false},
      {"no room", "wcannot fork\nf\n", untested, true},
      {"a library's words", "quota exceeded\nfatal\n", untested, true},
      {"no tool", "sno proxy\nf\n", blocked, false},
      {"a proxy still holds it", "h\n", untested, false},
      {"no proxy, after all", told("untested") + "sno proxy\nf\n", blocked, false},
  };
  const auto refused = read_testimony(told("blocked") + "f\n");
  for (const auto& row : cases) {
    const auto testimony = read_testimony(row.said);
    EXPECT_EQ(tally({refused, testimony}).outcome, row.outcome) << row.name;
    EXPECT_EQ(testimony.is_worth_another_try(), row.again) << row.name;
  }
}

TEST(Tally, GivesTheCauseOfWhatWasNotTried) {
  const struct {
    std::string said;
    UntestedCause cause;
    std::string_view detail;
  } cases[] = {
      {"wcannot fork\nf\n", UntestedCause::resources, "cannot fork"},
      {"sno proxy\nf\n", UntestedCause::not_applicable, "no proxy"},
      {"h\n", UntestedCause::proxy_holds, "a proxy held the request, and did not answer"},
      {told("untested") + "f\n", UntestedCause::other, ""},
  };
  for (const auto& row : cases) {
    const auto result = tally({read_testimony(row.said)});
    EXPECT_EQ(result.cause, row.cause) << row.said;
    EXPECT_EQ(result.detail, row.detail);
  }
}

}  // namespace
}  // namespace canary
