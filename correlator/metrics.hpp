#pragma once

#include "common/net/metrics.hpp"
#include "correlator/services.hpp"

// The correlator's samples for /metrics. None names an environment, because a metrics key may
// read no more than counts. It queries the database, so call it from a thread that may block.
namespace canary {

Metrics correlator_metrics(Services& services);

}  // namespace canary
