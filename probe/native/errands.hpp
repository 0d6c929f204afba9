#pragma once

#include "common/model/checks/attempt.hpp"
#include "probe/native/result.hpp"

namespace canary {

// Runs each of the attempt's errands, for each name and through each door, in a process of its own.
void try_errands(const Attempt& attempt, Duration timeout, const Tell& tell);

}  // namespace canary
