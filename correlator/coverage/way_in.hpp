#pragma once

#include "correlator/coverage/facts.hpp"
#include "correlator/coverage/interval.hpp"

namespace canary {

// What the controls show of one endpoint during one window. Times are cut to the window.
struct WayIn {
  Times closed;            // not shown to be open, although its nodes were up
  Times stopped;           // not shown to be open, around a time when one of its nodes was down
  bool unsettled = false;  // controls that are still on their way may change this
};

WayIn assess_way_in(const Endpoint& endpoint, const Interval& window, const Facts& facts);

// When the stream is known to have been listening.
Interval up_time(const Stream& stream);

}  // namespace canary
