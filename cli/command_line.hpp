#pragma once

// The entry point behind main(), shared by the full program and the static one. For the main
// thread.
namespace canary {

// Parses the command line and runs its command. Returns the exit status, or throws an error whose
// message is for the user.
int run_command_line(int argc, char** argv);

}  // namespace canary
