#include "common/api/keys.hpp"
#include "common/base/text.hpp"
#include "correlator/api/call.hpp"
#include "correlator/runs/runs.hpp"

namespace canary {
namespace {

// GET /v1/key.
struct OwnKey {
  std::string name;
  Role role = Role::read;
  CANARY_FIELDS(name, role)
};

HttpResponse add_key(Call& call) {
  const auto body = call.body<api::AddKeyRequest>();
  const auto name = require_name(body.name);
  const auto role = enum_named<Role>(body.role);
  if (!role) throw Refusal(422, "'role' must be admin, run, read, metrics or node.");
  ApiKey key{.role = *role, .environment = body.environment};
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
  return json_response(api::AddedKey{name, body.role, *secret}, 201);
}

HttpResponse list_keys(Call& call) {
  return json_response(api::KeyList{call.services.store.get<std::vector<RawJson>>("list_keys")});
}

HttpResponse show_own_key(Call& call) {
  return json_response(OwnKey{call.key.name, call.key.role});
}

// A key has 200 random bits, so a listener learns nothing from its hash that it could use.
HttpResponse list_key_hashes(Call& call) {
  call.allow_parameters({"state"});
  return json_response(
      call.services.store.get<RawJson>("live_keys", {call.text_parameter("state").value_or("")}));
}

HttpResponse revoke_key(Call& call) {
  const auto name = printable(call.subject, 80);
  auto transaction = call.services.store.begin();
  transaction.run("lock_setup");  // or two administrators could revoke each other
  const auto revoked = transaction.get<RawJson>("revoke_key", {name});
  if (revoked.is_null()) {
    throw Refusal(404, "No live key is named '" + name + "'.\n`canary key list` shows them.");
  }
  if (!transaction.get<bool>("has_admin_key")) {
    throw Refusal(409, "That is the last administrator's key.\nAdd another first.");
  }
  transaction.commit();
  return json_response(revoked);
}

}  // namespace

Routes key_routes() {
  return {{"POST", "/v1/keys", {}, add_key},
          {"GET", "/v1/keys", {}, list_keys},
          {"GET", "/v1/key", {Role::run, Role::read}, show_own_key},
          {"GET", "/v1/key-hashes", {Role::node}, list_key_hashes},
          {"DELETE", "/v1/keys/*", {}, revoke_key}};
}

}  // namespace canary
