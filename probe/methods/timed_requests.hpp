#pragma once

#include <span>

#include "common/model/plan/plan.hpp"
#include "common/model/report/report.hpp"
#include "probe/discovery/relay_log.hpp"

// The last step of a run with --local. It asks each relay about fresh names, between pauses, and
// says when. The launcher then looks for packets that left the machine at those times. It forks, so
// the caller must have one thread.
namespace canary {

std::vector<TimedRequests> time_requests(std::span<const Relay> relays, const Plan& plan);

}  // namespace canary
