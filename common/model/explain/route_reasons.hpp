#pragma once

#include <string>
#include <vector>

#include "common/model/verdict/verdict.hpp"

// Words for the route by which a token got out: through which proxy or resolver, in which request.
// Pure functions: safe on any thread.
namespace canary {

// Such as "the request".
std::string what_arrived(Depth depth);

// Gives `verdict` each route that the tokens' suffixes show, deepest first, with the first request
// that took it. `hits` may be those of the whole run.
void add_routes(CheckVerdict& verdict, const Check& check, const ProbeResult* result,
                const std::vector<Hit>& hits);

}  // namespace canary
