#pragma once

#include "correlator/store/store.hpp"

namespace canary {

// Ends the windows of the runs that fail fast and have leaked.
void cut_leaking_runs(Store& store);

// The same for runs that are known to have.
void cut_short(Transaction& transaction, const std::vector<std::string>& runs);

}  // namespace canary
