#pragma once

#include "common/model/report/report.hpp"

namespace canary {

// The runtime is "gvisor", "kata", "firecracker", or "linux" if there is no sign of those.
Observed observe_box();

}  // namespace canary
