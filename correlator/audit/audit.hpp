#pragma once

#include <span>
#include <string>
#include <vector>

#include "correlator/audit/chain.hpp"

namespace canary {

struct AuditPage {
  std::vector<std::string> problems;
  std::int64_t sightings = 0;
  std::int64_t verdicts = 0;
  Link last;  // the last link that was read; its position is zero if there was none
  bool more = false;
};

// Holds the links after position `after` against each other, the keys and their rows. The page
// that reaches the chain's end also looks for rows that no link covers, and for each of `kept`.
AuditPage audit_page(Transaction& transaction, std::span<const PublicKey> keys, std::int64_t after,
                     std::span<const Link> kept);

}  // namespace canary
