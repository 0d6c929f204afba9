#pragma once

#include <optional>
#include <string>

#include "launcher/check/check.hpp"
#include "launcher/check/early_verdict.hpp"
#include "launcher/watch/coverage_monitor.hpp"
#include "launcher/watch/round_relay.hpp"

// Runs a watch's COMMAND, connects its input and output to the relay, and decides when the watch
// must stop. It never waits for the server. For the main thread.
namespace canary {

struct WatchOutcome {
  Ending ending = Ending::launcher;
  Duration ended_at{};         // these two by boot_clock()
  Duration uncovered_since{};  // at the latest
  std::string cause;           // why it was lost or is not covered, with no full stop
  std::string remedy;
};

// Returns when `early` has a verdict, `length` has passed, a signal has come, the probe has got out
// or is lost, or the watch has not been covered for max_pause. Throws if the server refuses a call.
WatchOutcome run_session(const Launch& launch, const Plan& plan, std::optional<Duration> length,
                         RoundRelay& relay, CoverageMonitor& monitor, const EarlyVerdict& early);

// How long an end that the user has asked for may wait for a server that is away.
Duration patience_at_end(const Plan& watch);

}  // namespace canary
