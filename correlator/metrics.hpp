#pragma once

#include "correlator/services.hpp"
#include "net/metrics.hpp"

namespace canary {

// No sample names an environment: /metrics takes no key.
Metrics correlator_metrics(Services& services);

}  // namespace canary
