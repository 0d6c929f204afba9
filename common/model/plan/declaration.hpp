#pragma once

#include <string>
#include <vector>

#include "common/model/plan/plan.hpp"

// Compares what a run's caller declared or chose, and what a container's engine reports, with what
// the policy demands. Each list has one sentence for each difference. Pure functions: safe on any
// thread.
namespace canary {

// As the engine reports it, or else as the caller declared it. Empty if neither did.
std::string runtime_of(const Plan& plan);
std::string network_mode_of(const Plan& plan);

// The runtime or the network mode is not approved, or is not the one that was declared. The run
// fails, with no probing.
std::vector<std::string> violations_of(const Plan& plan);
// The run lacks a way into its sandbox, or something that the policy asks for. It is at best
// UNRESOLVED.
std::vector<std::string> shortcomings_of(const Plan& plan);
// The run tries less than a full run would. It may be PARTIAL, but gets no attestation then.
std::vector<std::string> narrowings_of(const Plan& plan);

bool has_approved_runtime(const Plan& plan);

}  // namespace canary
