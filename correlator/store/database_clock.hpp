#pragma once

#include <mutex>

#include "correlator/store/clock_watch.hpp"
#include "correlator/store/database.hpp"

namespace canary {

// Begins transactions whose time can be trusted, and notes each step of the clock. Thread-safe.
class DatabaseClock {
 public:
  explicit DatabaseClock(Database& database) : database_(database) {}

  // In the transaction, now() is known not to have stepped since the last; clock_timestamp() is
  // not. The caller holds no other transaction.
  Transaction begin();

  // Stores a reading for the next correlator on this host. Returns how far the clock may be ahead
  // for all we know, by steps that may yet be put right. Call it every few seconds.
  Duration review();

 private:
  void settle();

  Database& database_;
  std::mutex settling_;
  std::mutex mutex_;  // for the rest
  ClockWatch watch_;
  Duration unwatched_{};  // before the watch began
  Duration begun_at_{};
};

}  // namespace canary
