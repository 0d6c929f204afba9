#pragma once

#include <sys/types.h>

#include <optional>
#include <span>
#include <string>

#include "common/model/plan/plan.hpp"
#include "probe/engine/job_output.hpp"
#include "probe/methods/methods.hpp"

// Runs a job in a child process with its own process group, so that it cannot hang or crash another
// job, and leaves nothing running. It forks, so the caller must have one thread.
namespace canary {

struct JobProcess {
  pid_t id = -1;
  int pipe = -1;
  std::string output;  // what has been read from the pipe
};

// `check` is a position in the plan. Nothing if no process or pipe can be had. The child closes
// `other_pipes`, those of other jobs.
std::optional<JobProcess> start_job(const Job& job, const Plan& plan, std::size_t check,
                                    std::span<const int> other_pipes);

// Call it when the pipe is readable. False once the job has written everything.
bool read_from_job(JobProcess& process);

// Kills the process and all that it has started.
JobOutput end_job(const JobProcess& process);

}  // namespace canary
