#pragma once

#include <vector>

#include "common/base/time.hpp"

// Arithmetic on sets of time intervals. Pure, and safe on any thread.
namespace canary {

// Far enough out to mean "always", and near enough to do sums with.
constexpr Time far_past = from_micros(0);
constexpr Time far_future = from_micros(std::int64_t{1} << 60U);

struct Interval {
  Time from;
  Time to;

  [[nodiscard]] Duration length() const { return to - from; }
  // Sharing an instant counts.
  [[nodiscard]] bool touches(const Interval& other) const {
    return from <= other.to && other.from <= to;
  }
};

// In order, none empty and no two overlapping.
using Intervals = std::vector<Interval>;

// From any intervals.
Intervals unite(Intervals intervals);
Intervals complement(const Intervals& times);
Intervals intersect(const Intervals& first, const Intervals& second);
Duration total_length(const Intervals& times);

}  // namespace canary
