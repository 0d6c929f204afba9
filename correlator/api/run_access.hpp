#pragma once

#include "common/model/report/report.hpp"
#include "correlator/api/call.hpp"
#include "correlator/runs/runs.hpp"

// What the routes of runs and watches share: which key may see a run, and how a report is read. It
// runs on the handler's thread.
namespace canary {

// Refuses a run that does not exist and one that a `run` key did not open, in the same words.
// Returns its id as it is stored.
std::string require_run(Transaction& transaction, const ApiKey& key, std::string_view run);

// A run that the key may see, as the API gives it.
RunDocument shown_run(Transaction& transaction, const ApiKey& key, const std::string& run);

// The reply for a run that has just been decided. Its stored document is in the current form, so it
// is sent without being parsed.
HttpResponse fresh_verdict(Transaction& transaction, const ApiKey& key, const std::string& run);

// The results in the body for the checks with these ids. The parameter `live` names the
// targets that answered from outside.
Report submitted_report(const Call& call, const std::string& run,
                        const std::vector<std::string>& ids);

}  // namespace canary
