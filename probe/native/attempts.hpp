#pragma once

#include <vector>

#include "common/model/plan/plan.hpp"
#include "probe/native/result.hpp"
#include "probe/native/targets.hpp"

namespace canary {

// What one process does.
struct Job {
  Attempt attempt;
  Way way;  // to a target
};

// A look-up through the sandbox's resolver becomes a query to each of its name servers, and an
// attempt at a target one job for each way.
std::vector<Job> jobs_for(const std::vector<Attempt>& attempts);

// It limits its own waits, or those of its children. Any other must be run with_time_limit.
bool keeps_its_own_time(const Attempt& attempt);

// How long it can take where it has all the CPU that it wants.
Duration time_limit_of(const Attempt& attempt, Duration timeout);

// Blocks for as long as it takes. Tells of what happens, or throws Stopped, Skipped or Shortage.
void try_job(const Job& job, Duration timeout, const Tell& tell);

}  // namespace canary
