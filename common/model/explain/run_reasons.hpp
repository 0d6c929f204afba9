#pragma once

#include <string>
#include <vector>

#include "common/model/verdict/verdict.hpp"

// Words for a run as a whole: its watch, its lock and its declared runtime.
// Pure functions: safe on any thread.
namespace canary {

// Why the watch is at best UNRESOLVED. Empty if it is complete.
std::vector<std::string> doubts_about(const WatchResult& watch);
// Its span, its rounds and its longest pause, in one sentence without a full stop.
std::string summary_of(const WatchResult& watch);

// What got out before the lock, and which connections were held. `held` is `held_connection`.
std::string describe_lock(const BeforeLock& lock, const CheckVerdict& held);

// The sentence that lists a verdict's `host_ports`.
std::string describe_host_ports(const std::vector<std::string>& ports);

// What the probe observed that contradicts the caller's declaration. The probe can only guess, so
// these are shown and decide nothing.
std::vector<std::string> conflicts_of(const Plan& plan, const Observed& observed);

// What a reader of a PARTIAL should know about the container.
std::vector<std::string> remarks_about(const ContainerFacts& container, const Observed& observed);

}  // namespace canary
