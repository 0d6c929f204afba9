#pragma once

#include "correlator/api/call.hpp"

namespace canary {

// Refuses a run that does not exist and one that a `run` key did not open, in the same words.
// Returns its id as it is stored.
std::string require_run(Transaction& transaction, const ApiKey& key, std::string_view run);

// The verdict's public document. While the run is open, `verdict` is null.
Json verdict_document(Transaction& transaction, const std::string& run);

}  // namespace canary
