#pragma once

#include <cstdint>
#include <optional>

#include "common/base/json_fields.hpp"
#include "common/base/time.hpp"

// Detects steps of the database's clock by comparing it with the boot clock, which never steps. The
// time between two steps is an epoch. It does no I/O, and is for one thread at a time.
namespace canary {

// The database's clock, as it stood at some instant between two readings of our boot clock.
struct ClockReading {
  Time time;
  std::int64_t epoch = 0;  // the barrier that was issued at the clock's last step
  Duration asked{};
  Duration answered{};

  void fields(JsonFields& json) {
    json.required("time", time);
    json.required("era", epoch);
    CANARY_MEMBERS(json, asked, answered);
  }
};

// The first correlator since its host booted has no earlier reading. It takes a stored time that
// lies ahead for a step back; a smaller step back shows in the heartbeats' uptime. It takes a step
// forward for an outage, which can start a hold-down or make a token late. Retention ignores such
// an outage for an hour, and a known step forward for a day.
class ClockStepDetector {
 public:
  // A smaller change is NTP slewing the clock, and is not a step.
  static constexpr Duration tolerance = 100ms;

  // A smaller step forward while no correlator ran could look like an outage too short to be a gap.
  // So each window that is open when detection begins is made that much longer.
  static constexpr Duration unseen_step = 4s;

  // Whether the reading is of the current epoch, and shows no step.
  bool accepts(const ClockReading& reading);

  // The step that must be noted before a reading which was not accepted can be used, if any.
  // `latest_stamp` is the latest time in the database, which is all there is to go by in a new
  // epoch.
  [[nodiscard]] std::optional<Duration> step_to_note(const ClockReading& reading,
                                                     Time latest_stamp) const;

  // Makes that reading's epoch the current one.
  void adopt(const ClockReading& reading);
  [[nodiscard]] bool has_begun() const { return epoch_.has_value(); }
  [[nodiscard]] std::int64_t epoch() const { return epoch_.value_or(0); }

 private:
  // Bounds on the database's clock minus ours.
  struct Offset {
    Duration least{};
    Duration most{};
  };
  static Offset offset_in(const ClockReading& reading);

  std::optional<std::int64_t> epoch_;
  Offset offset_;
  Duration read_at_{};
};

}  // namespace canary
