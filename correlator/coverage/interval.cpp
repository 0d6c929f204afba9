#include "correlator/coverage/interval.hpp"

#include <algorithm>

namespace canary {

Intervals unite(Intervals intervals) {
  std::ranges::sort(intervals, {}, &Interval::from);
  Intervals united;
  for (const auto& next : intervals) {
    if (next.from >= next.to) continue;
    if (united.empty() || united.back().to < next.from) united.push_back(next);
    united.back().to = std::max(united.back().to, next.to);
  }
  return united;
}

Intervals complement(const Intervals& times) {
  Intervals between;
  Time from = far_past;
  for (const auto& interval : times) {
    between.push_back({from, interval.from});
    from = interval.to;
  }
  between.push_back({from, far_future});
  return unite(std::move(between));
}

Intervals intersect(const Intervals& first, const Intervals& second) {
  Intervals shared;
  for (const auto& one : first) {
    for (const auto& other : second) {
      const Interval both{std::max(one.from, other.from), std::min(one.to, other.to)};
      if (both.from < both.to) shared.push_back(both);
    }
  }
  return shared;
}

Duration total_length(const Intervals& times) {
  Duration total{};
  for (const auto& interval : times) total += interval.length();
  return total;
}

}  // namespace canary
