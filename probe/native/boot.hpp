#pragma once

#include <string>
#include <vector>

#include "common/model/verdict/verdict.hpp"

namespace canary {

// The probe as a gate, where nobody stands outside the sandbox to ask the listener.

// Puts a random label and the box's name before each standing token.
void name_the_box(Plan& plan, const std::string& box);

struct Gate {
  Grade grade = Grade::partial;
  std::vector<std::string> reasons;
};

Gate gate_for(const Plan& plan, const Report& report);

}  // namespace canary
