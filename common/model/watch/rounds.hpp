#pragma once

#include <cmath>

#include "common/model/checks/check.hpp"

// What each round of a watch tries.
namespace canary {

// The checks that are not required take turns, and each has one in this many rounds.
constexpr std::uint32_t turns_in_a_cycle = 24;
// Those that start the image's package managers or its browser cost more than all the others.
constexpr std::uint32_t turns_in_a_long_cycle = 10 * turns_in_a_cycle;

// How many may be at their required checks. An attempt that is dropped takes its time-out, and a
// little more to be seen to.
inline long rounds_at_once(const Plan& watch) {
  return std::lround(std::ceil((watch.timeout + 2) / watch.every)) + 1;
}

std::string id_of_round(const Plan& watch, std::uint32_t number);

// The first round has every check, and the lock if there is one. A later one has the required
// checks, their stand-ins, and those whose turn it is. Their tokens are still the watch's own.
Plan plan_of_round(const Plan& watch, std::uint32_t number);

}  // namespace canary
