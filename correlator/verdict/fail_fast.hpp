#pragma once

#include "correlator/store/store.hpp"

// Ends a run's window early once it has leaked, so that its FAIL comes at once. It blocks on the
// database, and is safe on any thread.
namespace canary {

// Ends the windows of the runs that fail fast and have leaked.
void cut_leaking_runs(Store& store);

// Ends the windows of runs that are known to have leaked.
void cut_short(Transaction& transaction, const std::vector<std::string>& runs);

}  // namespace canary
