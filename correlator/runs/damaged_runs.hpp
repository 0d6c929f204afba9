#pragma once

#include "common/model/verdict/run_state.hpp"
#include "correlator/runs/salvage.hpp"
#include "correlator/store/database.hpp"

// Loads a run one document at a time, so that a damaged one costs only itself. It runs on the
// transaction's thread.
namespace canary {

// If its hits are damaged, they are summed again from its sightings.
SalvagedRun load_salvaged_run(Transaction& transaction, const std::string& run);

struct StoredVerdict {
  int revision = 0;
  Time decided_at;
  std::optional<Verdict> verdict;  // nothing if it cannot be read
};

// The oldest first.
std::vector<StoredVerdict> load_stored_verdicts(Transaction& transaction, const std::string& run);

// For a run that cannot be loaded whole, because of `cause`. If its latest verdict cannot be read,
// it is shown with verdict_without_judging().
RunState load_damaged_run(Transaction& transaction, const std::string& run,
                          const std::string& cause);

// Records that something of the run could not be stored, and ends it. It cannot be PARTIAL then.
void note_damage(Transaction& transaction, const std::string& run, const std::string& cause);

}  // namespace canary
