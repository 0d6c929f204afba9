#pragma once

#include <mutex>

#include "correlator/store/clock_step_detector.hpp"
#include "correlator/store/database.hpp"

// Begins transactions whose time can be trusted, and records each step of the database's clock as a
// gap. Thread-safe.
namespace canary {

class DatabaseClock {
 public:
  explicit DatabaseClock(Database& database) : database_(database) {}

  // In the transaction, now() is known not to have stepped since the last; clock_timestamp() is
  // not. The caller holds no other transaction.
  Transaction begin();

  // Stores a reading for the next correlator on this host. Returns how far the clock may be ahead
  // because of steps that may yet be corrected. Call it every few seconds.
  Duration review();

 private:
  void record_step();

  Database& database_;
  std::mutex recording_;
  std::mutex mutex_;  // for the rest
  ClockStepDetector detector_;
  Duration unobserved_{};  // before detection began
  Duration begun_at_{};
};

}  // namespace canary
