#pragma once

#include <sys/types.h>

#include <optional>
#include <span>

#include "probe/native/attempts.hpp"
#include "probe/native/tally.hpp"

namespace canary {

// A job in a process of its own.
struct Task {
  pid_t process = -1;
  int pipe = -1;
  std::string said;
};

// Nothing if there is no room for it. The child closes `others`, the pipes of the other tasks.
std::optional<Task> start_task(const Job& job, const Plan& plan, std::span<const int> others);

// Call it when the pipe is readable. False once the task has no more to say.
bool listen_to(Task& task);

// Ends it, with all that it has started.
Testimony end_task(const Task& task);

}  // namespace canary
