#include "correlator/alerts/webhook.hpp"

#include <gmock/gmock.h>

#include "correlator/alerts/retries.hpp"

namespace canary {
namespace {

using testing::HasSubstr;

TEST(Webhook, IsLeftAloneForAsLongAsItsAnswerAsksUnlessAnAlertIsNew) {
  const struct {
    const char* name;
    bool slack;
    Delivery delivery;
    int failures;
    WebhookPause pause;
  } cases[] = {
      {"taken", false, {200}, 3, {0s, 0s}},
      {"taken by Slack", true, {200}, 0, {1s, 1s}},
      {"taken, with a stray header", false, {202, 30s}, 0, {0s, 0s}},
      {"too many", false, {429, 30s}, 0, {30s, 30s}},
      {"unavailable", true, {503, 120s}, 9, {120s, 60s}},
      {"a wait of years", false, {429, 100'000h}, 0, {1h, 60s}},
      {"too many, with no header", false, {429}, 0, {1s, 1s}},
      {"the same again", false, {429}, 3, {8s, 1s}},
      {"overloaded for long", false, {504}, 100, {15s, 1s}},
      {"gone", false, {410}, 0, {1h, 60s}},
      {"one alert is refused", false, {400}, 3, {0s, 0s}},
      {"one alert is refused by Slack", true, {400}, 3, {1s, 1s}},
      {"many alerts are refused", false, {400}, 100, {1s, 1s}},
      {"no reply", false, {0}, 3, {0s, 0s}},
      {"no reply for long", false, {0}, 100, {15s, 1s}},
  };
  for (const auto& row : cases)
    EXPECT_EQ(pause_after({.slack = row.slack}, row.delivery, row.failures), row.pause) << row.name;
}

TEST(Webhook, OnlyAnAlertThatFailsOnItsOwnIsGivenUp) {
  const struct {
    const char* name;
    int status;
    Tries tries;  // attempts, refusals, others got through, holds up others, is a summary
    Retry retry;  // after, is a refusal, gives up
  } cases[] = {
      {"a first failure", 500, {1}, {1s}},
      {"a third", 500, {3}, {4s}},
      {"no reply for days", 0, {20'000, 0, false, true}, {15s}},
      {"a gateway's error for days", 502, {20'000, 0, false, true}, {15s}},
      {"an error for days, with nothing behind it", 500, {20'000}, {15s}},
      {"an error for minutes, with one behind it", 500, {39, 0, false, true}, {15s}},
      {"the same for ten minutes", 500, {40, 0, false, true}, {15s, false, true}},
      {"a bad request", 400, {7, 6, false, true}, {15s, true}},
      {"the eighth", 400, {8, 7, false, true}, {15s, true, true}},
      {"every request is bad", 400, {900, 899}, {15s, true}},
      {"it alone crashes the receiver", 502, {9, 7, true}, {15s, true, true}},
      {"it alone hangs the receiver", 0, {9, 7, true}, {15s, true, true}},
      {"one failure just after an outage", 500, {900, 0, true}, {15s, true}},
      {"a rate limit", 429, {900, 7, true, true}, {15s}},
      {"gone", 410, {900, 7, true, true}, {15s}},
      {"a summary", 400, {900, 7, true, true, true}, {15s}},
  };
  for (const auto& row : cases)
    EXPECT_EQ(retry_after({row.status}, row.tries), row.retry) << row.name;
}

TEST(Webhook, GetsAnyScriptAsTypedAndNoControlCharacter) {
  const AlertMessage alert{.data = {.summary = "team=Zürich 東京 \xe2\x80\xae\x1b"}};
  for (const bool slack : {false, true}) {
    EXPECT_THAT(body_for({.slack = slack}, alert, ""),
                HasSubstr(R"(team=Zürich 東京 \\xe2\\x80\\xae\\x1b)"));
  }
}

TEST(Webhook, SlackGetsNoSectionThatItWouldRefuseForItsLength) {
  const auto body = body_for({.slack = true}, {.data = {.summary = std::string(1900, '&')}}, "");
  EXPECT_LT(body.size(), 2 * 3000);
  EXPECT_THAT(body, HasSubstr("&amp;..."));
}

TEST(Webhook, ASummarySaysHowManyOfWhichTypesAndAboutWhat) {
  const std::string monday = "2030-01-07T01:00:00.000001Z";
  const std::string friday = "2030-01-11T02:00:00.000001Z";
  const auto overflow = UnsentCause::overflow;
  EXPECT_THAT(
      canary::summary_of({{"leak", overflow, 40, friday, friday, "ci"},
                          {"node_up", overflow, 2, monday, friday, "", "a"},
                          {"leak", UnsentCause::damaged, 1, friday, friday}}),
      HasSubstr("because they were damaged in the database, or too many were waiting: 43. Types: "
                "leak (41), node_up (2). About: the environment ci (40), the node a (2), something "
                "unknown (1). Raised from 2030-01-07T01:00:00Z to 2030-01-11T02:00:00Z."));
}

}  // namespace
}  // namespace canary
