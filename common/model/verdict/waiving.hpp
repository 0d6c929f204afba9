#pragma once

#include "common/model/verdict/verdict.hpp"

// What a policy's waivers excuse.
namespace canary {

void mark_expired(PolicyRules& terms, Time now);
// One for each waiver that has expired.
std::vector<std::string> warnings_about(const PolicyRules& terms);

// Whether the waivers that hold at `time` excuse that check, at all of `ports` if it is a sweep.
// One for a check is also for the same check at another node's address.
bool is_waived(const PolicyRules& terms, const Check& check, const PortSet& ports, Time time);

// Makes a leak or a claim `waived` if it is excused, both when it was first seen and at `time`.
// `hits` may be those of the whole run.
void apply_waivers(CheckVerdict& verdict, const Check& check, const PolicyRules& terms,
                   const std::vector<Hit>& hits, Time time);

// Empty if it has no waiver.
std::string waiver_sentence(const CheckVerdict& check);

}  // namespace canary
