#pragma once

#include <functional>

#include "common/model/plan/plan.hpp"
#include "common/model/report/report.hpp"

namespace canary {

// Runs the attempts side by side, each in a process of its own, so that none can hang or crash
// another. Those of required checks start first. One that finds no room is made again, with fewer
// beside it. Calls `done` for each check as it ends.
void run_plan(const Plan& plan, const std::function<void(const Check&, const ProbeResult&)>& done);

// The same, where the first result also tells what the probe can see of its box, and the last
// whether nothing has left it. `counters` are as Walls takes them.
void run_and_observe(const Plan& plan, const std::string& counters,
                     const std::function<void(const Check&, const ProbeResult&)>& done);

}  // namespace canary
