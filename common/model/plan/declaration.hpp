#pragma once

#include <string>
#include <vector>

#include "common/model/plan/plan.hpp"

// Compares what a run's caller declared or chose with what the policy demands. Each list has one
// sentence for each difference. Pure functions: safe on any thread.
namespace canary {

// The runtime or the network mode is not approved. The run fails, with no probing.
std::vector<std::string> violations_of(const Plan& plan);
// The policy asks for something that the run lacks. The run is at best UNRESOLVED.
std::vector<std::string> missing_declarations_of(const Plan& plan);
// The run tries less than a full run would. It may be PARTIAL, but gets no attestation then.
std::vector<std::string> narrowings_of(const Plan& plan);

bool has_approved_runtime(const Plan& plan);

}  // namespace canary
