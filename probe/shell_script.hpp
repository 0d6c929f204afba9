#pragma once

#include <string>

#include "common/model/outside_controls.hpp"
#include "common/model/plan.hpp"

namespace canary {

// A POSIX shell script that tries the plan's checks and prints the report. It may be given to a
// shell on standard input.
std::string shell_script(const Plan& plan);

// The same in fewer bytes, for an argument.
std::string packed_shell_script(const Plan& plan);

// One for outside the sandbox. It sends the controls, and prints a line for each target that
// answers, to be added to the report.
std::string launcher_script(const Plan& plan, const std::vector<OutsideControl>& controls);

// One that makes a single attempt, and prints its lines as probe/shell/harness.sh has them.
std::string attempt_script(const Attempt& attempt, double seconds);

// After this no probe starts a check that is not required, so that its report makes the deadline.
Duration time_for_optional_checks(const Plan& plan);

// One round of a watch, for a shell that goes on reading its input. The first brings the probe.
std::string round_script(const Plan& round, bool is_first);

// The checks whose attempts go out before anything else: one over TCP and one over UDP, straight to
// the listener's address.
std::vector<const Check*> first_checks(const Plan& plan);

}  // namespace canary
