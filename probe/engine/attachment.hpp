#pragma once

// Ties the probe's life to its standard input. A container engine does not end a process when the
// client that started it goes, but it does close that process's input. It forks, so the caller must
// have one thread.
namespace canary {

// Returns in a child process. The parent waits until that child ends or the input is closed, ends
// and reaps all that the child started, and exits with the child's status.
void end_with_input();

}  // namespace canary
