#pragma once

#include "common/model/coverage/control_arrivals.hpp"
#include "common/model/verdict/verdict.hpp"
#include "correlator/store/store.hpp"

// What the listeners have recorded for a run, as verdicts and watch summaries need it. It runs on
// the transaction's thread.
namespace canary {

// How long after its barrier a window may wait for coverage to settle.
constexpr auto longest_wait_for_coverage = 10s;

// The size of a batch. A run waits for up to three: one before its barrier, one until that is
// passed, and its own. Default runs reach both limits at about the same time.
constexpr int runs_in_a_batch = 32;
constexpr int bytes_for_each_environment = 1 << 20;

struct RunEvidence {
  std::vector<Hit> hits;
  std::vector<ControlArrival> controls;
  std::optional<Verdict> previous;

  void fields(JsonFields& json) {
    json.required("hits", hits);
    json.required("controls", controls);
    json("previous", previous);
  }
};

// In the order of `runs`. Call it after loading the coverage facts, so that it has every record
// from before the barriers that those facts show.
inline std::vector<RunEvidence> load_evidence(Transaction& transaction,
                                              const std::vector<std::string>& runs) {
  return transaction.get<std::vector<RunEvidence>>("run_evidence", {to_json(runs)});
}

}  // namespace canary
