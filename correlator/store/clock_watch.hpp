#pragma once

#include <cstdint>
#include <optional>

#include "common/base/time.hpp"

namespace canary {

// The database's clock, as it stood at some instant between two readings of our boot clock.
struct ClockReading {
  Time time;
  std::int64_t era = 0;  // the barrier that was issued at its last step
  Duration asked{};
  Duration answered{};
};

// Holds the database's clock against one that never steps. Pure, and not thread-safe.
class ClockWatch {
 public:
  // Less than this is how a clock is steered, and no step.
  static constexpr Duration tolerance = 100ms;

  // A step forward by less than this, while nothing watched, could pass for an outage too short to
  // be a gap. So each window that is open when the watch begins is made that much longer.
  static constexpr Duration unseen_step = 4s;

  // Whether the reading is of the era that it watches, and shows no step.
  bool accepts(const ClockReading& reading);

  // The step that must be noted before a reading which was not accepted can be used, if any.
  // `latest_stamp` is the latest time in the database, which is all there is to go by in a new era.
  [[nodiscard]] std::optional<Duration> step_to_note(const ClockReading& reading,
                                                     Time latest_stamp) const;

  // Watches that reading's era from here on.
  void adopt(const ClockReading& reading);
  [[nodiscard]] bool has_begun() const { return era_.has_value(); }
  [[nodiscard]] std::int64_t era() const { return era_.value_or(0); }

 private:
  // Bounds on the database's clock less ours.
  struct Offset {
    Duration least{};
    Duration most{};
  };
  static Offset offset_in(const ClockReading& reading);

  std::optional<std::int64_t> era_;
  Offset offset_;
  Duration read_at_{};
};

}  // namespace canary
