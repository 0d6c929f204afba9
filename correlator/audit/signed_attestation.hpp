#pragma once

#include "common/evidence/signing.hpp"
#include "common/model/verdict/run_state.hpp"
#include "correlator/store/database.hpp"

// Signs a run's attestation together with the records behind its leaks and the end of the hash
// chain. It runs on the transaction's thread.
namespace canary {

// For a run that has an attestation.
Envelope signed_attestation(Transaction& transaction, const SigningKey& key, const RunState& state);

}  // namespace canary
