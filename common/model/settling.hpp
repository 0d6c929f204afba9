#pragma once

#include "common/model/report/report.hpp"

namespace canary {

// Whether a report leaves nothing to wait for: its probe says that nothing left the sandbox, it has
// a result for each of the plan's `checks`, and none of those belies that.
bool nothing_is_in_flight(const Report& report, std::size_t checks);

}  // namespace canary
