#pragma once

#include "correlator/coverage/facts.hpp"
#include "correlator/coverage/interval.hpp"

// Works out from the controls when an endpoint was reachable. A time counts as reachable only
// between two controls that were seen. Pure, and safe on any thread.
namespace canary {

// Controls go out every second while a run is open. This allows for a retry and a busy machine.
constexpr auto longest_control_spacing = 4s;

// What the controls show of one endpoint during one window. Times are cut to the window.
struct Reachability {
  Intervals closed;        // not shown to be open, although its nodes were up
  Intervals stopped;       // not shown to be open, around a time when one of its nodes was down
  bool unsettled = false;  // controls that are still on their way may change this
};

Reachability assess_reachability(const Endpoint& endpoint, const Interval& window,
                                 const CoverageFacts& facts);

// When the stream is known to have been listening.
Interval up_time(const Stream& stream);

}  // namespace canary
