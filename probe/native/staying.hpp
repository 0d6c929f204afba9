#pragma once

#include <istream>
#include <string>

namespace canary {

// Runs each plan as it comes, beside those before it, until the input has ended and they have too.
// `counters` are as Walls takes them.
void stay_open(std::istream& input, const std::string& counters);

}  // namespace canary
