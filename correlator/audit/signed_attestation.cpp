#include "correlator/audit/signed_attestation.hpp"

#include <nlohmann/json.hpp>

#include "common/model/explain/attestation.hpp"
#include "correlator/audit/chain.hpp"

namespace canary {

Json latest_checkpoint(Transaction& transaction) {
  const auto head = transaction.run("chain_head");
  return head.is_null() ? head : checkpoint_of(head.get<Link>());
}

Json signed_attestation(Transaction& transaction, const SigningKey& key, const RunState& state) {
  std::vector<std::string> leaks;
  for (const auto& check : state.verdict->checks) {
    if (check.leak) leaks.push_back(check.id);
  }
  const auto records = leaks.empty()
                           ? Json(Json::value_t::array)
                           : transaction.run("leak_records", {state.run, dump_json(leaks)});
  const auto statement = statement_of(state, records, latest_checkpoint(transaction));
  return sign_envelope(key, in_toto_type, dump_json(statement));
}

}  // namespace canary
