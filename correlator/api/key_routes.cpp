#include "common/base/text.hpp"
#include "correlator/api/call.hpp"
#include "correlator/runs/runs.hpp"

namespace canary {
namespace {

HttpResponse add(Call& call) {
  const auto body = call.body({"name", "role", "environment"});
  const auto name = name_member(body);
  const auto role = enum_named<Role>(text_member(body, "role"));
  if (!role) throw Refusal(422, "'role' must be admin, run, read or node.");
  ApiKey key{.role = *role, .environment = text_member(body, "environment")};
  if ((role == Role::run) == key.environment.empty()) {
    throw Refusal(422, "A run key needs an environment (--env), and no other key takes one.");
  }
  auto transaction = call.services.store.begin();
  if (role == Role::run) find_environment(transaction, key.environment);
  if (role == Role::node) {
    key.node = name;
    transaction.run("enrol_node", {name});
  }
  const auto secret = add_api_key(transaction, name, key);
  if (!secret) {
    throw Refusal(409,
                  "A key is named '" + name + "' already.\nRevoke it, or choose another name.");
  }
  transaction.commit();
  return json_response({{"name", name}, {"role", body.at("role")}, {"key", *secret}}, 201);
}

HttpResponse list(Call& call) {
  return json_response({{"keys", call.services.store.run("list_keys")}});
}

HttpResponse own(Call& call) {
  return json_response({{"name", call.key.name}, {"role", name_of(call.key.role)}});
}

HttpResponse revoke(Call& call) {
  const auto name = printable(call.subject, 80);
  auto transaction = call.services.store.begin();
  transaction.run("lock_setup");  // or two administrators could revoke each other
  const auto revoked = transaction.run("revoke_key", {name});
  if (revoked.is_null()) {
    throw Refusal(404, "No live key is named '" + name + "'.\n`canary key list` shows them.");
  }
  if (transaction.run("has_admin_key") == false) {
    throw Refusal(409, "That is the last administrator's key.\nAdd another first.");
  }
  transaction.commit();
  return json_response(revoked);
}

}  // namespace

Routes key_routes() {
  return {{"POST", "/v1/keys", {}, add},
          {"GET", "/v1/keys", {}, list},
          {"GET", "/v1/key", {Role::run, Role::read}, own},
          {"DELETE", "/v1/keys/*", {}, revoke}};
}

}  // namespace canary
