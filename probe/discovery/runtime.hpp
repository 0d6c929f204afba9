#pragma once

#include "common/model/report/report.hpp"

// What the probe can see of the sandbox that it runs in. It sends nothing. Safe on any thread.
namespace canary {

// The runtime is "gvisor", "kata", "firecracker", or "linux" if there is no sign of those.
Observed observe_sandbox();

// False only if the sandbox is known to have no interface up but loopback.
bool may_have_interface();

}  // namespace canary
