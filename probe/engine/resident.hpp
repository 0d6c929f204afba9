#pragma once

#include <istream>
#include <string>

// Resident mode, for a watch or a lock: the probe stays running and reads one plan from each line.
// docs/formats.md has the protocol. It forks, so the caller must have one thread.
namespace canary {

// Starts each plan as it arrives, even while earlier ones run, and returns when the input and all
// plans have ended. Throws at a plan for another protocol number. `counters` is passed to
// TrafficCounters.
void run_resident(std::istream& input, const std::string& counters);

}  // namespace canary
