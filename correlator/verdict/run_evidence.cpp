#include "correlator/verdict/run_evidence.hpp"

#include "common/base/json_fields.hpp"

namespace canary {

CANARY_FROM_JSON(RunEvidence, hits, controls, previous)

std::vector<RunEvidence> load_evidence(Transaction& transaction,
                                       const std::vector<std::string>& runs) {
  return transaction.run("run_evidence", {dump_json(runs)}).get<std::vector<RunEvidence>>();
}

}  // namespace canary
