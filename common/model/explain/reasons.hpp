#pragma once

#include <optional>
#include <vector>

#include "common/model/verdict/verdict.hpp"

// Puts a verdict into words, for someone whose build has just failed. The words never change a
// finding or a grade. A pure function: safe on any thread.
namespace canary {

// judge_run(), with the verdict's causes, notes, reasons and conflicts, and its checks' routes.
// Checks with the same reason share a sentence.
Verdict decide(const Plan& plan, const std::optional<Report>& report, const std::vector<Hit>& hits,
               const Coverage& coverage);

}  // namespace canary
