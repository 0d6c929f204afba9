#pragma once

#include "common/model/policy/policy.hpp"
#include "common/model/report/report.hpp"

// Decides whether an answer came from a policy's target or from a gateway in its place.
// A pure function: safe on any thread.
namespace canary {

// The probe's result, corrected by comparing each response with the reply to the reference attempt
// and with the target's reply from outside. If the reference attempt arrived at the listener, its
// reply may be the listener's and not the gateway's own, so it shows less.
ProbeResult target_result(const ProbeResult& result, Expectation expected, bool reference_arrived);

}  // namespace canary
