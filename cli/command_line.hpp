#pragma once

namespace canary {

// Parses the command line and runs its command. Returns the exit status, or throws.
int run_command_line(int argc, char** argv);

}  // namespace canary
