#pragma once

#include <span>
#include <string>

#include "correlator/audit/chain.hpp"
#include "correlator/ingest/attribution.hpp"

// Writes records into the sightings tables, and hashes the attributed ones exactly as the query
// `measure_links` does. It runs on the transaction's thread.
namespace canary {

// Decodes the records and copies them into the sightings tables: one row for each match, or one
// for a record with none. A record's bytes go into its last row alone. They are in order of time,
// and are numbered from `first_seq`. Returns the link that must seal the attributed ones, if there
// were any.
std::vector<Link> copy_sightings(Transaction& transaction, const std::string& node,
                                 std::int64_t first_seq, std::span<const Attributed> records);

}  // namespace canary
