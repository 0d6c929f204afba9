#pragma once

#include <string>
#include <vector>

#include "common/model/plan/plan.hpp"
#include "common/model/report/report.hpp"
#include "correlator/coverage/facts.hpp"
#include "correlator/coverage/interval.hpp"

// Decides for each check of a run whether a leak would have been recorded throughout its window,
// and gives a gap wherever that is not shown. Pure, and safe on any thread.
namespace canary {

struct Window {
  Interval interval;
  std::int64_t barrier = 0;  // issued after its end
};

Coverage assess_coverage(const Plan& plan, const Window& window, const CoverageFacts& facts,
                         Duration hold_down, const Report& report);

}  // namespace canary
