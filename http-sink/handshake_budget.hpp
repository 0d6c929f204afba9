#pragma once

#include <array>
#include <functional>
#include <mutex>

#include "common/base/address.hpp"
#include "common/base/time.hpp"

// Decides which ClientHellos get a TLS handshake, so that a flood of them cannot keep the listener
// from recording. All get one until a hello has waited for longer than `max_delay`. For the next
// second, each source has a rate budget, and so do all sources together. Thread-safe.
namespace canary {

class HandshakeBudget {
 public:
  static constexpr unsigned per_source = 200;  // each limit is in handshakes a second
  static constexpr unsigned in_total = 500;
  // A source's first few come out of a reserve, which a flood from a few addresses cannot use up.
  static constexpr unsigned reserved_per_source = 10;
  static constexpr unsigned reserved_in_total = 250;

  explicit HandshakeBudget(Duration max_delay) : max_delay_(max_delay) {}

  // `delay` returns how long this hello has waited.
  bool admits(const Address& source, Duration now, const std::function<Duration()>& delay);

 private:
  const Duration max_delay_;
  std::mutex mutex_;
  Duration enforced_until_{};
  std::int64_t second_ = 0;
  unsigned budgeted_ = 0;  // the counts are for `second_`
  unsigned reserved_ = 0;
  std::array<unsigned, 1024> by_source_{};  // by hash, so sources may share a count
};

}  // namespace canary
