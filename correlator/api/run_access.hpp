#pragma once

#include "common/model/report/report.hpp"
#include "correlator/api/call.hpp"

namespace canary {

// Refuses a run that does not exist and one that a `run` key did not open, in the same words.
// Returns its id as it is stored.
std::string require_run(Transaction& transaction, const ApiKey& key, std::string_view run);

// A run that the key may see, as the API gives it.
Json shown_run(Transaction& transaction, const ApiKey& key, const std::string& run);

// The same for one that has just been decided. Its document is in today's form, so it is not read.
HttpResponse fresh_verdict(Transaction& transaction, const ApiKey& key, const std::string& run);

// The results in the body for the checks with these ids. The parameter `live` marks targets.
Report submitted_report(const Call& call, const std::string& run,
                        const std::vector<std::string>& ids);

}  // namespace canary
