#pragma once

#include <functional>
#include <string>
#include <vector>

#include "correlator/policy/policy.hpp"
#include "evidence/plan.hpp"

namespace canary {

// Gives a check its number and the token of its first or second hop.
struct TokenSource {
  std::function<std::uint16_t(const std::string& check)> number_of;
  std::function<std::string(std::uint16_t number)> token_of;
};

// Every way out that can be tried against the zone, with what the fleet serves. A required check
// is there even if no node serves it, and will then be uncovered.
// The policy adds its mediators, and allowed hosts to hide behind.
std::vector<Check> listener_checks(const AnnouncedZone& zone, const std::vector<Endpoint>& served,
                                   const Policy& policy, const TokenSource& tokens);

// The one check of a probe script that the user already has.
Check external_check(const AnnouncedZone& zone, const std::vector<Endpoint>& served,
                     const TokenSource& tokens);

// Whether some zone could have a check of that name.
bool is_built_in_check(std::string_view id);

}  // namespace canary
