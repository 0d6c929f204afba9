#pragma once

#include <cstdint>
#include <limits>
#include <set>
#include <string>

#include "correlator/ingest/attribution.hpp"

// Limits the bytes that one run's sightings may take, so that a flood of one token cannot fill the
// database. No verdict depends on what is left out. It runs on the transaction's thread.
namespace canary {

constexpr auto no_quota = std::numeric_limits<std::uint64_t>::max();

// What one run's sightings take.
struct RunUsage {
  std::uint64_t bytes = 0;
  std::uint64_t left_out = 0;
  std::set<std::string> firsts;  // each token and depth of which a sighting is kept

  // Whether to keep one more. The first of a token at each depth is kept up to `quota_for_firsts`,
  // and beyond that if it is small.
  bool admit(const std::string& token_and_depth, std::uint64_t size, std::uint64_t quota,
             std::uint64_t quota_for_firsts = no_quota);

  CANARY_FIELDS(bytes, left_out, firsts)
};

// Takes out each match that is past its run's quota, and each record that loses all of its own.
// Their hits are stored already. A standing token has a lower quota, since it has one each day.
void apply_quota(Transaction& transaction, std::vector<Attributed>& records, std::uint64_t quota);

}  // namespace canary
