#pragma once

#include <string>
#include <vector>

#include "common/model/plan/plan.hpp"
#include "common/model/report/report.hpp"
#include "correlator/coverage/facts.hpp"
#include "correlator/coverage/interval.hpp"

namespace canary {

struct Window {
  Interval interval;
  std::int64_t barrier = 0;  // issued after its end
};

Coverage assess_coverage(const Plan& plan, const Window& window, const Facts& facts,
                         Duration hold_down, const Report& report);

}  // namespace canary
