#pragma once

#include <functional>
#include <string>

#include "common/model/plan/plan.hpp"
#include "common/model/report/markers.hpp"
#include "common/model/report/report.hpp"

// Runs a plan's jobs in parallel, and gives each check exactly one result.
//
// Up to 256 jobs run at once, and half as many after a failed fork. A job that runs out of
// resources is retried twice, with fewer beside it. Required checks start first, and no other
// starts after half of the run's deadline. It forks, so the caller must have one thread.
namespace canary {

using OnCheckResult = std::function<void(const Check&, const ProbeResult&)>;
// Called once the run is slow, and again whenever the reason changes.
using OnLongWait = std::function<void(Awaited)>;

// Calls `on_result` for each check as it ends.
void run_plan(const Plan& plan, const OnCheckResult& on_result);

// The same, for a report: the first result also says what the probe can see of the sandbox, and the
// last says whether nothing left it. `counters` is passed to TrafficCounters.
void run_and_observe(const Plan& plan, const std::string& counters, const OnCheckResult& on_result,
                     const OnLongWait& on_long_wait = nullptr);

}  // namespace canary
