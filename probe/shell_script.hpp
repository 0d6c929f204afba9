#pragma once

#include <string>

#include "common/model/plan.hpp"

namespace canary {

// A POSIX shell script that tries the plan's checks and prints the report. It may be given to a
// shell on standard input.
std::string shell_script(const Plan& plan);

// One that makes a single attempt, and prints its lines as probe/shell/harness.sh has them.
std::string attempt_script(const Attempt& attempt, double seconds);

// After this no probe starts a check that is not required, so that its report makes the deadline.
Duration time_for_optional_checks(const Plan& plan);

}  // namespace canary
