#pragma once

#include "common/model/plan/outside_controls.hpp"
#include "common/model/verdict/verdict.hpp"
#include "correlator/store/store.hpp"

namespace canary {

// How long after its barrier a window may wait for coverage to settle.
constexpr auto longest_wait_for_coverage = 10s;

struct RunEvidence {
  std::vector<Hit> hits;
  std::vector<ControlArrival> controls;
  std::optional<Verdict> previous;
};

// In the order of `runs`. Read it after the facts: whatever came before a barrier that those show
// is then here.
std::vector<RunEvidence> load_evidence(Transaction& transaction,
                                       const std::vector<std::string>& runs);

}  // namespace canary
