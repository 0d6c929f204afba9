#pragma once

#include <array>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "correlator/store/database.hpp"

// API keys and their roles. Only a hash of each secret is stored. The functions run on their
// transaction's thread.
namespace canary {

enum class Role : std::uint8_t { admin, run, read, node, metrics };
constexpr std::array<std::string_view, 5> role_names = {"admin", "run", "read", "node", "metrics"};
constexpr const auto& names_of(Role /*any*/) { return role_names; }

struct ApiKey {
  std::int64_t id = 0;
  Role role = Role::read;
  std::string environment;  // of a `run` key
  std::string node;         // of a `node` key
  std::string name;         // set by find_api_key

  void fields(JsonFields& json) {
    json.required("id", id);
    json.required("role", role);
    CANARY_MEMBERS(json, environment, node, name);
  }
};

// Returns the secret, of which only a hash is stored. Nothing if a live key has the name.
std::optional<std::string> add_api_key(Transaction& transaction, const std::string& name,
                                       const ApiKey& key);

// Nothing if the secret is unknown or revoked.
std::optional<ApiKey> find_api_key(Transaction& transaction, std::string_view secret);

// The keys that were live at the last refresh, for threads that cannot wait for a query.
// Thread-safe, with one caller of refresh() at a time.
class KnownKeys {
 public:
  // Gives the JSON of the query live_keys, for the state that it gave last.
  using Source = std::function<std::string(const std::string& state)>;

  void refresh(const Source& source);
  [[nodiscard]] std::optional<Role> role_of(std::string_view secret) const;

 private:
  std::string state_;
  mutable std::mutex mutex_;
  std::map<std::string, Role> roles_;  // by hash
};

}  // namespace canary
