#pragma once

#include <string>

#include "evidence/json.hpp"

namespace canary {

// A verdict document in the forms that CI systems show. All its text stays text.

// One case for the verdict and one for each check. FAIL is a failure and UNRESOLVED an error.
std::string junit_xml(const Json& verdict);
std::string markdown_summary(const Json& verdict);

}  // namespace canary
