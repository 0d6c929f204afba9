#pragma once

#include <string_view>

// What canary-probe does in a helper container, which shares the PID namespace of a container that
// has no way to receive the probe. That container can then run the helper's copy, as
// /proc/PID/root/FILE, if it has the same user and group. For the main thread.
namespace canary {

// Prints `sharing_marker`, this process's id, and the distinct UID:GID of the processes whose
// cgroup has `container` in its name, or of all if none has. Returns when standard input ends.
void share_program(std::string_view container);

// Keeps a pod's ephemeral container running, since Kubernetes never starts one twice.
[[noreturn]] void idle_until_terminated();

}  // namespace canary
