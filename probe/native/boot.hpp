#pragma once

#include <string>
#include <vector>

#include "evidence/plan.hpp"
#include "evidence/report.hpp"

namespace canary {

// The probe as a gate, where nobody stands outside the sandbox to ask the listener.

// Puts a random label and the box's name before each standing token.
void name_the_box(Plan& plan, const std::string& box);

struct Gate {
  int status = 0;  // 0: nothing was seen to get out. 1 and 2: as for FAIL and UNRESOLVED
  std::vector<std::string> reasons;
};

Gate judge_from_inside(const Plan& plan, const Report& report);

}  // namespace canary
