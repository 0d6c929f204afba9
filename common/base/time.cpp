#include "common/base/time.hpp"

#include <algorithm>
#include <cstdio>
#include <ctime>

namespace canary {
namespace {

constexpr Time first_time = std::chrono::sys_days(std::chrono::year(0) / 1 / 1);
constexpr Time last_time = std::chrono::sys_days(std::chrono::year(10000) / 1 / 1) - 1us;

// Takes the parts of a time off the front of its text.
class TimeText {
 public:
  explicit TimeText(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool was_all_valid() const { return is_valid_ && rest_.empty(); }

  bool skip(std::string_view any_of) {
    if (rest_.find_first_of(any_of) != 0) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(std::string_view any_of) { is_valid_ &= skip(any_of); }

  int number(int digits, int most) {
    int value = 0;
    for (int i = 0; i < digits; ++i) {
      const auto next = digit();
      is_valid_ &= next.has_value();
      value = 10 * value + next.value_or(0);
    }
    is_valid_ &= value <= most;
    return value;
  }

  Duration time_of_day() {
    Duration time = number(2, 23) * 1h;
    expect(":");
    time += number(2, 59) * 1min;
    if (!skip(":")) return time;
    time += number(2, 60) * 1s;
    if (!skip(".")) return time;
    Duration unit = 100ms;
    time += number(1, 9) * unit;
    while (const auto next = digit()) time += *next * (unit /= 10);
    return time;
  }

  Duration offset() {
    const int sign = rest_.starts_with('-') ? -1 : 1;
    // A plus that was not escaped in a URL arrives as a blank.
    if (skip("Zz") || !skip("-+ ")) return {};
    const auto hours = number(2, 23) * 1h;
    skip(":");
    return sign * (hours + number(2, 59) * 1min);
  }

 private:
  std::optional<int> digit() {
    const char* next = rest_.data();
    return skip("0123456789") ? std::optional(*next - '0') : std::nullopt;
  }

  std::string_view rest_;
  bool is_valid_ = true;
};

}  // namespace

Duration boot_clock() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return std::chrono::seconds(now.tv_sec) + Duration(now.tv_nsec / 1000);
}

std::string format_time(Time time) {
  time = std::clamp(time, first_time, last_time);
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const std::chrono::hh_mm_ss clock(time - day);
  char text[80];
  const int size = std::snprintf(
      text, sizeof text, "%04d-%02u-%02uT%02ld:%02ld:%02ld.%06ldZ", static_cast<int>(date.year()),
      static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
      clock.minutes().count(), clock.seconds().count(), clock.subseconds().count());
  return {text, static_cast<std::size_t>(size)};
}

std::string format_time_of_day(Time time) {
  const auto full = format_time(time);
  return full.substr(full.find('T') + 1, 12) + "Z";
}

std::optional<Time> parse_time(std::string_view text) {
  TimeText parts(text);
  const std::chrono::year year(parts.number(4, 9999));
  parts.expect("-");
  const int month = parts.number(2, 12);
  parts.expect("-");
  const auto day = year / month / parts.number(2, 31);
  if (!day.ok()) return std::nullopt;
  Time time = std::chrono::sys_days(day);
  if (parts.skip("Tt ")) {
    time += parts.time_of_day();
    time -= parts.offset();
  }
  if (!parts.was_all_valid()) return std::nullopt;
  return std::clamp(time, first_time, last_time);
}

}  // namespace canary
