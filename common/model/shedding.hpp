#pragma once

#include "common/model/plan.hpp"
#include "common/model/report.hpp"

namespace canary {

// Whether a listener that records a ClientHello, and does not finish the handshake, could miss this
// check's token. `said` is null if the probe gave no result for it.
bool needs_handshake(const Check& check, const ProbeResult* said);

}  // namespace canary
