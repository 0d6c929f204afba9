#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Times and durations in microseconds, the two clocks, and RFC 3339 text. All text is written in
// UTC. Safe on any thread.
namespace canary {

using Duration = std::chrono::microseconds;
using Time = std::chrono::sys_time<Duration>;
using namespace std::chrono_literals;

inline Time wall_clock() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

// Never steps, and runs on while the machine is suspended.
Duration boot_clock();

constexpr std::int64_t to_micros(Time time) { return time.time_since_epoch().count(); }
constexpr Time from_micros(std::int64_t micros) { return Time(Duration(micros)); }

inline double to_seconds(Duration span) { return std::chrono::duration<double>(span).count(); }
inline Duration from_seconds(double seconds) {
  return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
}

// 2030-01-02T03:04:05.678901Z. RFC 3339 has only the years 0 to 9999, so a time beyond them is
// written as the nearest that it has. parse_time reads whatever this writes.
std::string format_time(Time time);
// RFC 3339, or a date alone. With no offset it is UTC.
std::optional<Time> parse_time(std::string_view text);
// 03:04:05.678Z
std::string format_time_of_day(Time time);

}  // namespace canary
