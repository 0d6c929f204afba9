#pragma once

#include "common/model/plan/plan.hpp"
#include "common/model/report/report.hpp"

namespace canary {

// What the probe says of a target, once each answer has been compared with how the gateway answered
// in the listener's place and with how the target answers outside. `reference_arrived`: the listener
// saw a twin, so what came back may have been the listener's doing and not the gateway's alone.
ProbeResult target_result(const ProbeResult& said, Expectation expected, bool reference_arrived);

}  // namespace canary
