#include "correlator/store/clock_step_detector.hpp"

#include <algorithm>

namespace canary {

ClockStepDetector::Offset ClockStepDetector::offset_in(const ClockReading& reading) {
  const auto time = reading.time.time_since_epoch();
  return {time - reading.answered, time - reading.asked};
}

bool ClockStepDetector::accepts(const ClockReading& reading) {
  if (reading.epoch != epoch_) return false;
  // NTP changes a clock's rate by at most 0.05%, and there are two clocks.
  const auto drift = std::max(reading.asked - read_at_, Duration{}) / 1000;
  const auto seen = offset_in(reading);
  const auto least = std::max(seen.least, offset_.least - drift);
  const auto most = std::min(seen.most, offset_.most + drift);
  if (least > most + tolerance) return false;
  // A slow answer says little, and so widens nothing.
  offset_ = {std::min(least, most), std::max(least, most)};
  read_at_ = std::max(read_at_, reading.asked);
  return true;
}

std::optional<Duration> ClockStepDetector::step_to_note(const ClockReading& reading,
                                                        Time latest_stamp) const {
  if (reading.epoch == epoch_) {
    const auto seen = offset_in(reading);
    return (seen.least - offset_.least + seen.most - offset_.most) / 2;
  }
  if (reading.time < latest_stamp) return reading.time - latest_stamp;
  // A failover or a restore has lost the note of a step, and nodes may have heard the time since.
  if (reading.epoch < epoch()) return Duration{};
  return std::nullopt;
}

void ClockStepDetector::adopt(const ClockReading& reading) {
  epoch_ = reading.epoch;
  offset_ = offset_in(reading);
  read_at_ = reading.asked;
}

}  // namespace canary
