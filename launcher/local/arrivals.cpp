#include "launcher/local/arrivals.hpp"

#include <algorithm>

#include "common/base/address.hpp"

namespace canary {

LocalArrivals::LocalArrivals(const Plan& plan, std::string_view key_secret)
    : plan_(plan), key_(0, key_secret) {}

// Null for a control that is not a target's reference attempt.
const Check* LocalArrivals::check_of(const TokenFields& token) const {
  const auto number = static_cast<std::uint16_t>(token.check & ~unsigned{second_hop});
  const auto found = std::ranges::find(plan_.checks, number, &Check::number);
  return found == plan_.checks.end() ? nullptr : &*found;
}

void LocalArrivals::add(const Record& record) {
  const std::lock_guard lock(mutex_);
  for (const auto& token : valid_tokens(record, key_)) {
    const auto* check = check_of(token);
    if (token.environment == control_environment) {
      // A target's reference attempt counts only if more than its look-up arrived.
      if (check != nullptr && record.kind == RecordKind::dns) continue;
      if (controls_.insert(token.check).second && check != nullptr)
        seen_.references_arrived.push_back(check->id);
    } else if (check != nullptr) {
      add_sighting(hits_[{token.check, depth_of(record.kind)}], token.check, record,
                   kind_of(*check));
      seen_.any_connection_left |= record.kind != RecordKind::dns;
      seen_.any_name_left |= record.kind == RecordKind::dns && check->by_name;
    }
  }
}

void LocalArrivals::add_stray(const Record& record) {
  const std::lock_guard lock(mutex_);
  for (const auto& token : valid_tokens(record, key_)) {
    const auto* check = check_of(token);
    // These checks send their tokens to the allowed hosts on purpose.
    if (check == nullptr || token.environment == control_environment ||
        check->id.starts_with("borrowed-"))
      continue;
    seen_.token_sent_to = Address(record.destination).text();
  }
}

void LocalArrivals::observe(const std::function<void(LocalObservations&)>& change) {
  const std::lock_guard lock(mutex_);
  change(seen_);
}

bool LocalArrivals::has_control(std::uint16_t number) const {
  const std::lock_guard lock(mutex_);
  return controls_.contains(number);
}

std::vector<Hit> LocalArrivals::hits() const {
  const std::lock_guard lock(mutex_);
  std::vector<Hit> all;
  for (const auto& [key, hit] : hits_) all.push_back(hit);
  return all;
}

LocalObservations LocalArrivals::observations() const {
  const std::lock_guard lock(mutex_);
  return seen_;
}

}  // namespace canary
