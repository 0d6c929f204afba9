
#include "common/api/nodes.hpp"
#include "common/base/text.hpp"
#include "common/evidence/shipment.hpp"
#include "correlator/api/call.hpp"
#include "correlator/refusal.hpp"

namespace canary {
namespace {

// From a domain, a wildcard or the record's own name.
Challenge challenge_in(const Call& call) {
  constexpr std::string_view label = "_acme-challenge.";
  const auto body = call.body<api::ChallengeRequest>();
  Challenge challenge{to_lower(printable_ascii(body.name, 230)), body.value};
  auto& name = challenge.name;
  if (name.ends_with('.')) name.pop_back();
  if (name.starts_with("*.")) name.erase(0, 2);
  if (!name.starts_with(label)) name.insert(0, label);
  if (!is_challenge_value(challenge.value)) {
    throw Refusal(422,
                  "The value is not base64url.\nGive the TXT value that the ACME client has made.");
  }
  return challenge;
}

HttpResponse present_challenge(Call& call) {
  const auto challenge = challenge_in(call);
  auto transaction = call.services.store.begin();
  std::string zone;
  for (const auto& one : load_fleet(transaction, call.services.fleet).zones) {
    if (challenge.name.ends_with("." + one.name) && one.name.size() > zone.size()) zone = one.name;
  }
  if (zone.empty()) {
    throw Refusal(422,
                  challenge.name + " is in none of our zones.\nAsk for a certificate for *.ZONE.");
  }
  transaction.run("add_challenge", {challenge.name, challenge.value});
  const auto waiting = transaction.get<std::vector<std::string>>(
      "nodes_without_challenge", {challenge.name, challenge.value, zone});
  transaction.commit();
  return json_response(api::ChallengeState{challenge.name, waiting});
}

HttpResponse remove_challenge(Call& call) {
  const auto challenge = challenge_in(call);
  call.services.store.run("remove_challenge", {challenge.name, challenge.value});
  return json_response(api::ChallengeState{challenge.name, {}});
}

}  // namespace

Routes challenge_routes() {
  return {{"POST", "/v1/acme/present", {}, present_challenge},
          {"POST", "/v1/acme/cleanup", {}, remove_challenge}};
}

}  // namespace canary
