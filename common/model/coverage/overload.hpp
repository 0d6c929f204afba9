#pragma once

#include "common/model/plan/plan.hpp"
#include "common/model/report/report.hpp"

namespace canary {

// Whether a listener that records a ClientHello, and does not finish the handshake, could miss this
// check's token.
bool needs_handshake(const Check& check);

// Whether the result is what a gateway gives when a listener hangs up on it. It may have been
// sending the request on to any port, under no name, or late.
bool shows_a_failing_gateway(const ProbeResult& said);

}  // namespace canary
