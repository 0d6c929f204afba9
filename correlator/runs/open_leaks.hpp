#pragma once

#include "common/model/verdict/run_state.hpp"
#include "correlator/store/database.hpp"

namespace canary {

// What has got out of a run that has no verdict yet.
std::vector<OpenLeak> leaks_so_far(Transaction& transaction, const std::string& run);

}  // namespace canary
