#pragma once

// What canary-probe does in a helper container, which shares the PID namespace of a container that
// has no way to receive the probe. That container can then run the helper's copy, as
// /proc/PID/root/FILE, if it has the same user and group. For the main thread.
namespace canary {

// Prints `sharing_marker`, this process's id, and the distinct UID:GID of the processes in sight.
// Returns when standard input ends.
void share_program();

// Keeps a pod's ephemeral container running, since Kubernetes never starts one twice.
[[noreturn]] void idle_until_terminated();

}  // namespace canary
