#include "correlator/store/api_keys.hpp"

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/json_fields.hpp"
#include "common/base/text.hpp"

namespace canary {
namespace {

struct LiveKeys {
  std::string state;
  std::optional<std::map<std::string, Role>> roles;  // nothing if the state is unchanged
  CANARY_FIELDS(state, roles)
};

}  // namespace

std::optional<std::string> add_api_key(Transaction& transaction, const std::string& name,
                                       const ApiKey& key) {
  // With 200 random bits there is nothing to guess, so a fast hash is as good as a slow one.
  auto secret = "canary_" + to_base32(random_bytes(25));
  const auto id = transaction.find<std::int64_t>(
      "add_key", {name, to_hex(sha256(secret)), name_of(key.role), key.environment, key.node});
  if (!id) return std::nullopt;
  return secret;
}

std::optional<ApiKey> find_api_key(Transaction& transaction, std::string_view secret) {
  return transaction.find<ApiKey>("find_key", {to_hex(sha256(secret))});
}

void KnownKeys::refresh(const Source& source) {
  auto live = from_json<LiveKeys>(source(state_));
  if (!live.roles) return;
  state_ = live.state;
  const std::lock_guard lock(mutex_);
  roles_.swap(*live.roles);
}

std::optional<Role> KnownKeys::role_of(std::string_view secret) const {
  const auto hash = to_hex(sha256(secret));
  const std::lock_guard lock(mutex_);
  const auto known = roles_.find(hash);
  return known == roles_.end() ? std::nullopt : std::optional(known->second);
}

}  // namespace canary
