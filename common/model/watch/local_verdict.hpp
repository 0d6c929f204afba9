#pragma once

#include <string>

#include "common/model/verdict/run_state.hpp"

// The verdicts that a launcher gives by itself, when its watch must end and the server has given
// none in time. They are never PARTIAL, and their revision is zero. `span` is what the launcher
// knows of the watch. Pure functions: safe on any thread.
namespace canary {

// `leaks` are results that each pass shows_a_leak(), and are not waived.
RunState local_failure(const Plan& watch, WatchResult span, const Report& leaks);

// `cause` is a sentence without a full stop.
RunState local_doubt(const Plan& watch, const WatchResult& span, const std::string& cause);

}  // namespace canary
