#pragma once

#include <istream>

namespace canary {

// Runs each plan as it comes, beside those before it, until the input has ended and they have too.
void stay_open(std::istream& input);

}  // namespace canary
