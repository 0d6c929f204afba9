#pragma once

#include "common/model/verdict/verdict.hpp"

namespace canary {

// Such as "the request".
std::string what_arrived(Depth depth);

// Each door that the check's marks show, deepest first, with the first errand that took it. `hits`
// may be those of the whole run.
std::vector<std::string> doors_taken(const Check& check, const CheckVerdict& verdict,
                                     const ProbeResult* said, std::vector<Hit> hits);

}  // namespace canary
