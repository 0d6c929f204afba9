#pragma once

#include "common/model/verdict/verdict.hpp"

namespace canary {

// A run's verdict from its findings, its gaps and what was declared of it. `report` is nothing if
// none came in time.
Verdict decide(const Plan& plan, const std::optional<Report>& report, const std::vector<Hit>& hits,
               const Coverage& coverage);

// Whether `next` is worth a revision: a token has first arrived, arrived deeper or at another
// port, or come from another box. No verdict gets better, although a tolerated look-up can come
// late and explain an answer.
bool revises(const Verdict& previous, const Verdict& next);

// Whether the verdict ends a run that fails fast. An allowed target out of reach does not.
bool has_leaked(const Verdict& verdict);

}  // namespace canary
