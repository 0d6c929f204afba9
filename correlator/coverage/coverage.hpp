#pragma once

#include <string>
#include <vector>

#include "correlator/coverage/facts.hpp"
#include "correlator/coverage/interval.hpp"
#include "evidence/plan.hpp"

namespace canary {

struct Window {
  Interval interval;
  std::int64_t barrier = 0;  // issued after its end
};

// A check is covered unless a gap names it.
struct Coverage {
  std::vector<Gap> gaps;
  bool through_proxy = false;  // the HTTP and HTTPS controls came from outside
  // A barrier or control is still awaited. What is missing already counts as a gap, so the result
  // is safe to use once there is no time left to wait.
  bool unsettled = false;
};

Coverage assess_coverage(const Plan& plan, const Window& window, const Facts& facts,
                         Duration hold_down);

void to_json(Json&, const Coverage&);
void from_json(const Json&, Coverage&);

}  // namespace canary
