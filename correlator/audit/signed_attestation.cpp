#include "correlator/audit/signed_attestation.hpp"

#include "common/model/explain/attestation.hpp"
#include "correlator/audit/chain.hpp"

namespace canary {

Envelope signed_attestation(Transaction& transaction, const SigningKey& key,
                            const RunState& state) {
  std::vector<std::string> leaks;
  for (const auto& check : state.verdict->checks) {
    if (check.leak) leaks.push_back(check.id);
  }
  const auto records = leaks.empty()
                           ? RawJson{"[]"}
                           : transaction.get<RawJson>("leak_records", {state.run, to_json(leaks)});
  const RawJson checkpoint{to_json(latest_checkpoint(transaction))};
  return sign_envelope(key, in_toto_type, statement_of(state, records, checkpoint).text);
}

}  // namespace canary
