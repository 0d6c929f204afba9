#include <nlohmann/json.hpp>

#include "correlator/api/call.hpp"
#include "correlator/bundle/export.hpp"
#include "correlator/runs/environments.hpp"

namespace canary {
namespace {

HttpResponse part(Call& call) {
  call.allow_parameters({"since", "until"});
  const auto since = call.time_parameter("since");
  const auto until = call.time_parameter("until");
  const auto after = call.body({"after"}).value("after", Json());
  if (after.is_null() && !since) {
    throw Refusal(400, "'since' is missing.\nSay when the period starts, like 2030-01-01 or 30d.");
  }
  if (!after.is_null() && (since || until)) {
    throw Refusal(400,
                  "An export's period cannot change.\nLeave out 'since' and 'until' with 'after'.");
  }
  auto transaction = call.services.store.begin();
  const auto name = find_environment(transaction, call.subject).name;
  const auto& key = call.services.signing_key;
  return json_response(since ? first_part(transaction, key, name, *since, until)
                             : next_part(transaction, key, name, after));
}

}  // namespace

Routes evidence_routes() { return {{"POST", "/v1/environments/*/evidence", {Role::read}, part}}; }

}  // namespace canary
