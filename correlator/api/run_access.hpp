#pragma once

#include "common/model/report.hpp"
#include "correlator/api/call.hpp"

namespace canary {

// Refuses a run that does not exist and one that a `run` key did not open, in the same words.
// Returns its id as it is stored.
std::string require_run(Transaction& transaction, const ApiKey& key, std::string_view run);

// The results in the body for the checks with these ids. The parameter `live` marks targets.
Report submitted_report(const Call& call, const std::string& run,
                        const std::vector<std::string>& ids);

}  // namespace canary
