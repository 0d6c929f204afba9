#include "correlator/store/api_keys.hpp"

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/json_fields.hpp"
#include "common/base/text.hpp"

namespace canary {

std::optional<std::string> add_api_key(Transaction& transaction, const std::string& name,
                                       const ApiKey& key) {
  // With 200 random bits there is nothing to guess, so a fast hash is as good as a slow one.
  auto secret = "canary_" + to_base32(random_bytes(25));
  const std::string role(role_names.at(static_cast<std::size_t>(key.role)));
  const auto added =
      transaction.run("add_key", {name, to_hex(sha256(secret)), role, key.environment, key.node});
  if (added.is_null()) return std::nullopt;
  return secret;
}

std::optional<ApiKey> find_api_key(Transaction& transaction, std::string_view secret) {
  const auto row = transaction.run("find_key", {to_hex(sha256(secret))});
  if (row.is_null()) return std::nullopt;
  ApiKey key{row.at("id"), enum_named<Role>(row.at("role").get<std::string>()).value()};
  read_field(row, "environment", key.environment);
  read_field(row, "node", key.node);
  read_field(row, "name", key.name);
  return key;
}

void KnownKeys::refresh(Transaction& transaction) {
  const auto live = transaction.run("live_keys", {state_});
  if (live.at("roles").is_null()) return;
  std::map<std::string, Role> roles;
  for (const auto& [hash, role] : live.at("roles").items())
    roles[hash] = enum_named<Role>(role.get<std::string>()).value();
  state_ = live.at("state");
  const std::lock_guard lock(mutex_);
  roles_.swap(roles);
}

std::optional<Role> KnownKeys::role_of(std::string_view secret) const {
  const auto hash = to_hex(sha256(secret));
  const std::lock_guard lock(mutex_);
  const auto known = roles_.find(hash);
  return known == roles_.end() ? std::nullopt : std::optional(known->second);
}

}  // namespace canary
