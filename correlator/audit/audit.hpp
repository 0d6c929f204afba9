#pragma once

#include <span>

#include "correlator/audit/chain.hpp"

// Looks for stored evidence that was changed, added or removed, a page of the hash chain at a time.
// It changes nothing, and runs on the transaction's thread.
namespace canary {

// Checks the links after position `after` against each other, the keys and their rows. The page
// that reaches the chain's end also looks for rows that no link covers, and for each of `kept`.
api::AuditPage audit_page(Transaction& transaction, std::span<const PublicKey> keys,
                          std::int64_t after, std::span<const api::Checkpoint> kept);

}  // namespace canary
