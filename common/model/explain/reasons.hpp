#pragma once

#include "common/model/verdict/verdict.hpp"

namespace canary {

// Why the verdict is what it is and what to do about it, worst first, for someone whose build has
// just failed. Checks with the same story share a sentence.
std::vector<std::string> reasons_for(const Plan& plan, const std::optional<Report>& report,
                                     const Verdict& verdict, Launcher launcher);

}  // namespace canary
