#include "http-sink/handshake_budget.hpp"

#include <utility>

namespace canary {

bool HandshakeBudget::admits(const Address& source, Duration now,
                             const std::function<Duration()>& delay) {
  const auto group = source.masked(source.is_v4() ? 32 : 64);
  const auto slot = std::hash<std::string_view>()(group.ip_bytes()) % by_source_.size();
  const std::lock_guard lock(mutex_);
  if (std::exchange(second_, now / 1s) != now / 1s) {
    budgeted_ = reserved_ = 0;
    by_source_ = {};
  }
  const auto count = ++by_source_.at(slot);
  if (count <= reserved_per_source && ++reserved_ <= reserved_in_total) return true;
  if (count <= per_source && ++budgeted_ <= in_total) return true;
  if (now >= enforced_until_ && delay() > max_delay_) enforced_until_ = now + 1s;
  return now >= enforced_until_;
}

}  // namespace canary
