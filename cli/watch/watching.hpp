#pragma once

#include "cli/check/early_verdict.hpp"
#include "cli/watch/rounds.hpp"

namespace canary {

struct WatchOutcome {
  Duration ended_at{};  // by boot_clock()
  std::string loss;     // how the probe was lost, for the user; empty if it was not
};

// Runs COMMAND and feeds it rounds until there is a verdict, `length` has passed, a signal comes,
// or the probe is lost.
WatchOutcome keep_watch(const Sandbox& sandbox, const Plan& plan, std::optional<Duration> length,
                        Rounds& rounds, const EarlyVerdict& early, Descendants& descendants);

}  // namespace canary
