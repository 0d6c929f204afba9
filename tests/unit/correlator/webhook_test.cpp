#include "correlator/alerts/webhook.hpp"

#include <gtest/gtest.h>

namespace canary {
namespace {

using namespace std::chrono_literals;

TEST(Webhook, IsLeftAloneForAsLongAsItsAnswerAsks) {
  const struct {
    const char* name;
    bool slack;
    Delivery delivery;
    int failures;
    std::chrono::seconds pause;
  } cases[] = {
      {"taken", false, {200}, 3, 0s},
      {"taken by Slack", true, {200}, 0, 1s},
      {"taken, with a stray header", false, {202, 30s}, 0, 0s},
      {"too many", false, {429, 30s}, 0, 30s},
      {"unavailable", true, {503, 120s}, 9, 120s},
      {"a wait of years", false, {429, 100'000h}, 0, 1h},
      {"too many, with no header", false, {429}, 0, 1s},
      {"the same again", false, {429}, 3, 8s},
      {"overloaded for long", false, {504}, 100, 60s},
      {"gone", false, {410}, 0, 1h},
      {"one alert is refused", false, {400}, 5, 0s},
      {"one alert is refused by Slack", true, {400}, 5, 1s},
      {"no reply", false, {0}, 5, 0s},
  };
  for (const auto& row : cases)
    EXPECT_EQ(pause_after({.slack = row.slack}, row.delivery, row.failures), row.pause) << row.name;
}

}  // namespace
}  // namespace canary
