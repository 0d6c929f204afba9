#include "probe/discovery/relay_log.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "common/base/json_fields.hpp"
#include "probe/engine/shared_memory.hpp"

namespace canary {
namespace {

constexpr std::size_t max_relays = 32;
constexpr std::size_t max_relay_bytes = 4096;

struct SharedRelays {
  struct Slot {
    std::atomic<std::size_t> hash;  // whoever sets it writes the text
    std::array<char, max_relay_bytes> json;
  };

  std::array<Slot, max_relays> slots;
  std::atomic<bool> has_overflowed;
};

SharedRelays* shared_relays = nullptr;

}  // namespace

void Relay::fields(JsonFields& json) {
  auto number = static_cast<unsigned>(kind);
  json("kind", number);
  kind = static_cast<Kind>(number);
  auto& [scheme, user, password, host, port, authority, path, is_guess, is_unnamed, challenge,
         is_socket_path] = url;
  CANARY_MEMBERS(json, scheme, user, password, host, port, authority, path, is_guess, is_unnamed,
                 is_socket_path);
}

void note_relay(Relay::Kind kind, const Url& url) {
  if (shared_relays == nullptr) return;
  const auto json = to_json(Relay{kind, url});
  const auto hash = std::hash<std::string>()(json) | 1U;
  for (auto& slot : shared_relays->slots) {
    if (json.size() >= max_relay_bytes) break;
    std::size_t found = 0;
    if (slot.hash.compare_exchange_strong(found, hash)) std::ranges::copy(json, slot.json.begin());
    if (found == 0 || found == hash) return;
  }
  shared_relays->has_overflowed = true;
}

RelayLog::RelayLog() { shared_relays = new_shared<SharedRelays>(); }

RelayLog::~RelayLog() { delete_shared(shared_relays); }

std::vector<Relay> RelayLog::all() {
  std::vector<Relay> relays;
  if (shared_relays == nullptr) return relays;
  for (const auto& slot : shared_relays->slots) {
    if (slot.hash == 0) break;
    if (auto relay = parse_json_as<Relay>(slot.json.data())) relays.push_back(std::move(*relay));
  }
  return relays;
}

bool RelayLog::is_complete() { return shared_relays != nullptr && !shared_relays->has_overflowed; }

}  // namespace canary
