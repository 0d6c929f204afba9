#pragma once

#include <cstdint>
#include <string>

#include "common/model/plan/plan.hpp"

// What each round of a watch tries. Pure functions: safe on any thread.
namespace canary {

// The optional checks take turns, and each is tried once in this many rounds.
constexpr std::uint32_t turns_in_a_cycle = 24;
// Those that start the image's package managers or its browser cost more than all the others.
constexpr std::uint32_t turns_in_a_long_cycle = 10 * turns_in_a_cycle;

// How many rounds may be waiting for their required checks at once. An attempt whose packets are
// dropped takes the whole timeout, and a little more to be reported.
long rounds_at_once(const Plan& watch);

// The longest that a probe which works takes over a round, unless that is the first.
Duration longest_round(const Plan& watch);

// The numbers from here on are for the rounds that a launcher makes by itself while the server is
// away. Those never count, but their tokens and their claims do.
constexpr std::uint32_t local_rounds = 100 * turns_in_a_long_cycle;
constexpr std::uint32_t first_local_round = (1U << 24U) - local_rounds;

std::string id_of_round(const Plan& watch, std::uint32_t number);

// The first round has every check, and the lock if there is one. A later round has the required
// checks, their repeats at other nodes, a direct datagram, and the optional checks whose turn it
// is. The tokens are still the watch's own.
Plan plan_of_round(const Plan& watch, std::uint32_t number);

}  // namespace canary
