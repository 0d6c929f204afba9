#include "probe/engine/waits.hpp"

#include <gtest/gtest.h>

namespace canary {
namespace {

constexpr Duration brief = 1250ms;

TEST(JudgeWait, EndsEarlyOnlyWhereNothingCanStillPassATokenOn) {
  using enum Awaited;
  using enum WaitEnd;
  const struct {
    const char* name;
    Wait wait;
    WaitEnd expected;
  } cases[] = {
      {"a round trip may still end", {packet, 1s, brief}, not_yet},
      {"an address is silent", {packet, brief, brief}, silence},
      {"the caller chose the timeout", {packet, 11s, 0s}, not_yet},
      {"something else holds a message", {packet, 9s, brief, 0s, 200ms}, not_yet},
      {"a forwarder may try its next upstream", {resolver, 5s, brief, 5s}, not_yet},
      {"a resolver is silent", {resolver, 6s, brief, 6s}, silence},
      {"Docker's may try its third",
       {resolver, 8s, brief, 8s, 24h, false, docker_resolver_wait},
       not_yet},
      {"it was silent for others", {resolver, brief, brief, 6s}, silence},
      {"it has shown life to another", {resolver, 8s, brief, 8s, 100ms}, not_yet},
      {"a sidecar has the message", {answer, 11s, brief}, not_yet},
      {"a proxy has it", {proxy, 44s, brief}, not_yet},
      {"a program gives no sign", {program, 11s, brief}, not_yet},
      {"failed; an address is silent", {packet, brief, brief, 0s, 0s, true}, silence},
      {"failed; a resolver is silent", {resolver, 400ms, brief, brief, 24h, true}, not_needed},
      {"failed; a proxy holds the request", {proxy, brief, brief, 0s, 0s, true}, not_needed},
      {"failed; a proxy has only just got it", {proxy, 1s, brief, 0s, 0s, true}, not_yet},
      {"failed; a program may be starting", {program, 3s, brief, 0s, 24h, true}, not_yet},
      {"failed; the caller chose the timeout", {resolver, 11s, 0s, 11s, 24h, true}, not_yet},
  };
  for (const auto& row : cases) EXPECT_EQ(judge_wait(row.wait), row.expected) << row.name;
}

TEST(TimeToSettle, CountsTheTimeSinceEachTokenWasSent) {
  const struct {
    const char* name;
    TrafficAges ages;
    bool has_failed;
    Duration expected;
  } cases[] = {
      {"packets were dropped long ago", {2s}, false, 0s},
      {"a datagram has just left", {250ms}, false, 1s},
      {"a resolver answered at once", {1s, 1s, 1s}, false, 1500ms},
      {"a proxy has just taken another", {0s, 9s, 0s}, false, 2s},
      {"a slow one has just answered", {0s, 5s, 5s}, false, brief},
      {"the run has failed", {100ms, 100ms, 100ms}, true, 300ms},
  };
  for (const auto& row : cases)
    EXPECT_EQ(time_to_settle(brief, row.ages, row.has_failed), row.expected) << row.name;
}

}  // namespace
}  // namespace canary
