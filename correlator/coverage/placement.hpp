#pragma once

#include <optional>

#include "common/model/report/report.hpp"
#include "correlator/coverage/facts.hpp"
#include "correlator/coverage/interval.hpp"

// Decides whether the listener stands where this sandbox's leaks would go. A listener that works
// and hears nothing vouches for nothing if they would go elsewhere. Pure, and safe on any thread.
namespace canary {

// The best place from which the correlator's own controls came during the window.
Vantage vantage_of_controls(const Plan& plan, const Interval& window, const CoverageFacts& facts);

// Adds a gap for each check whose token would not have come to the listener. It reads the
// coverage's vantage, and the gaps that it already has. `egress` is nothing for a user's own probe.
void add_placement_gaps(Coverage& coverage, const Plan& plan, const Interval& window,
                        const CoverageFacts& facts, const std::optional<Egress>& egress);

}  // namespace canary
