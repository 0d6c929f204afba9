#pragma once

#include "common/evidence/signing.hpp"
#include "correlator/store/store.hpp"

// Removes old evidence, and seals each removal into the hash chain so that an audit does not take
// it for tampering. It blocks on the database, and is safe on any thread.
namespace canary {

struct Retention {
  Duration unattributed = std::chrono::days(7);
  std::uint64_t unattributed_bytes = std::uint64_t{10} << 30U;
  Duration attributed = std::chrono::days(400);
  std::uint64_t run_bytes = std::uint64_t{4} << 20U;  // the quota of each run
};

// Removes sightings past their time or size, and controls that no verdict can still need. Runs and
// verdicts stay. If another correlator is at it, does nothing.
void apply_retention(Store& store, const SigningKey& key, const Retention& retention,
                     Duration hold_down);

// Of each series of old controls that were all seen, or all failed, keeps the two ends. So the
// coverage of a day costs about as much to store, load and assess as that of two minutes.
void thin_controls(Store& store);

}  // namespace canary
