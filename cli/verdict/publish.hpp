#pragma once

#include <functional>

#include "cli/arguments.hpp"
#include "evidence/json.hpp"

namespace canary {

// For "PARTIAL", "FAIL", and anything else.
int exit_status_of(const Json& grade);

// Prints the verdict that `obtain` returns, writes --junit and --summary, and returns the exit
// status. If `obtain` throws, those files tell of that, so that an older result cannot stand.
int publish_verdict(const Arguments& arguments, const std::function<Json()>& obtain);

}  // namespace canary
