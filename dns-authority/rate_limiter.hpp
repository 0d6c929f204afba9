#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "common/base/address.hpp"

// Response rate limiting, so that forged queries cannot direct a flood of our UDP replies at a
// victim. Its memory is fixed. Thread-safe.
namespace canary {

// Counts by /24 or /56. Prefixes that hash to the same slot share its allowance.
class RateLimiter {
 public:
  // Zero turns the limit off.
  explicit RateLimiter(std::uint32_t replies_per_second);

  // Over the limit, every second reply is truncated, so that a real resolver moves to TCP.
  enum class Decision : std::uint8_t { reply, truncate, drop };
  Decision decide(const Address& source, std::uint32_t second);

 private:
  std::uint32_t replies_per_second_;
  std::uint64_t salt_;
  std::vector<std::atomic<std::uint64_t>> slots_;  // the second, then the count in it
};

}  // namespace canary
