#pragma once

#include <string>

#include "cli/output.hpp"

namespace canary {

// A heading, then a row for each check: what the probe said beside what the listener saw.
Table checks_table(const Json& verdict);

// "Listener coverage: complete. Not tested: ..."
std::string coverage_line(const Json& verdict);

// "FAIL", or "OPEN" while there is no verdict.
std::string grade_word(const Json& verdict);

void print_verdict(const Json& verdict);

}  // namespace canary
