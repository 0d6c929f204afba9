#pragma once

#include "common/model/checks/check_builder.hpp"
#include "common/model/checks/check.hpp"
#include "common/model/plan/outside_controls.hpp"
#include "common/model/verdict/verdict.hpp"

// A run that probes before and after its sandbox is locked down. Before the lock every token is a
// control's, so no clock decides on which side of it an arrival lies.
namespace canary {

// Gives `held_connection` an attempt for each way to hold one. Its endpoints are one each for
// plain HTTP if that is served, HTTPS and DNS.
void add_holds(const CheckBuilder& draft, const TokenOf& control_of);

// The required checks and the sweeps, less a policy's own, with controls' tokens.
std::vector<Check> checks_before_lock(const std::vector<Check>& checks, const TokenOf& token_of,
                                      const TokenOf& control_of);

// Nothing if the plan has no lock.
std::optional<BeforeLock> before_lock_of(const Plan& plan,
                                         const std::vector<ControlArrival>& arrivals);

// What a verdict says of the lock.
std::string story_of(const BeforeLock& lock, const CheckVerdict& held);

}  // namespace canary
