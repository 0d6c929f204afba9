#include "http-sink/handshake_ration.hpp"

#include <utility>

namespace canary {

bool HandshakeRation::admits(const Address& source, Duration now,
                             const std::function<Duration()>& delay) {
  const auto group = source.masked(source.is_v4() ? 32 : 64);
  const auto slot = std::hash<std::string_view>()(group.ip_bytes()) % by_source_.size();
  const std::lock_guard lock(mutex_);
  if (std::exchange(second_, now / 1s) != now / 1s) {
    rationed_ = reserved_ = 0;
    by_source_ = {};
  }
  const auto count = ++by_source_.at(slot);
  if (count <= first_few && ++reserved_ <= in_reserve) return true;
  if (count <= for_each_source && ++rationed_ <= for_all) return true;
  if (now >= behind_until_ && delay() > patience_) behind_until_ = now + 1s;
  return now >= behind_until_;
}

}  // namespace canary
