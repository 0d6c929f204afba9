#pragma once

#include <string>
#include <vector>

#include "common/model/verdict/verdict.hpp"

// The probe as a gate at boot, with no launcher to ask the listener what arrived. It judges from
// the probe's own results alone. Safe on any thread.
namespace canary {

// Puts a random label and the box's name before each standing token, so that a sighting shows which
// box sent it.
void add_box_name(Plan& plan, const std::string& box);

struct GateDecision {
  Grade grade = Grade::partial;
  std::vector<std::string> reasons;
};

GateDecision decide_gate(const Plan& plan, const Report& report);

}  // namespace canary
