#pragma once

#include "common/evidence/signing.hpp"
#include "common/model/verdict/run_state.hpp"
#include "correlator/store/database.hpp"

namespace canary {

// The end of the hash chain; null while that is empty.
Json latest_checkpoint(Transaction& transaction);

// The DSSE envelope, for a run that has an attestation.
Json signed_attestation(Transaction& transaction, const SigningKey& key, const RunState& state);

}  // namespace canary
