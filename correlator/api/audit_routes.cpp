#include "common/base/json_fields.hpp"
#include "common/model/explain/attestation.hpp"
#include "correlator/api/call.hpp"
#include "correlator/api/run_access.hpp"
#include "correlator/audit/audit.hpp"
#include "correlator/audit/signed_attestation.hpp"
#include "correlator/refusal.hpp"
#include "correlator/runs/runs.hpp"

namespace canary {
namespace {

HttpResponse attestation(Call& call) {
  call.allow_parameters({"signed"});
  auto transaction = call.services.store.begin();
  const auto run = require_run(transaction, call.key, call.subject);
  const auto state = load_run(transaction, run);
  if (const auto reason = why_no_attestation(state)) throw Refusal(409, *reason);
  if (!call.flag_parameter("signed")) return json_response(attestation_of(state));
  return json_response(signed_attestation(transaction, call.services.signing_key, state));
}

HttpResponse signing_key(Call& call) {
  const auto& key = call.services.signing_key;
  return json_response({{"id", key.id()}, {"pem", key.pem()}});
}

HttpResponse audit(Call& call) {
  call.allow_parameters({"after"});
  std::vector<Link> kept;
  for (const auto& given : call.body({"checkpoints"}).value("checkpoints", Json())) {
    const auto link = parse_json_as<Link>(dump_json(given));
    if (!link || link->position < 1) {
      throw Refusal(422, "That is not a checkpoint.\nGive what `canary audit --save FILE` wrote.");
    }
    kept.push_back(*link);
  }
  auto transaction = call.services.store.begin();
  const auto page = audit_page(transaction, call.services.settings.trusted_keys,
                               call.number_parameter("after", 0).value_or(0), kept);
  return json_response({{"problems", page.problems},
                        {"sightings", page.sightings},
                        {"verdicts", page.verdicts},
                        {"checkpoint", page.last.position == 0 ? Json() : checkpoint_of(page.last)},
                        {"next", page.more ? Json(std::to_string(page.last.position)) : Json()}});
}

}  // namespace

Routes audit_routes() {
  return {{"GET", "/v1/runs/*/attestation", {Role::run, Role::read}, attestation},
          {"GET", "/v1/signing-key", {Role::run, Role::read}, signing_key},
          {"POST", "/v1/audit", {Role::read}, audit}};
}

}  // namespace canary
