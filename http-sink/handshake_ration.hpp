#pragma once

#include <array>
#include <functional>
#include <mutex>

#include "common/base/address.hpp"
#include "common/base/time.hpp"

namespace canary {

// Decides which ClientHellos get a handshake: all, until one has waited for longer than `patience`.
// For a second from then each source has a ration, and so have all together. Thread-safe.
class HandshakeRation {
 public:
  static constexpr unsigned for_each_source = 200;  // these four are for a second
  static constexpr unsigned for_all = 500;
  // A source's first few come out of a reserve, which a flood from a few addresses cannot use up.
  static constexpr unsigned first_few = 10;
  static constexpr unsigned in_reserve = 250;

  explicit HandshakeRation(Duration patience) : patience_(patience) {}

  // `delay` tells how long this one has waited.
  bool admits(const Address& source, Duration now, const std::function<Duration()>& delay);

 private:
  const Duration patience_;
  std::mutex mutex_;
  Duration behind_until_{};
  std::int64_t second_ = 0;
  unsigned rationed_ = 0;  // these three in that second
  unsigned reserved_ = 0;
  std::array<unsigned, 1024> by_source_{};  // sources share a count by chance
};

}  // namespace canary
