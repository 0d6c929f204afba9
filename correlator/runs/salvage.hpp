#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/json_fields.hpp"
#include "common/model/verdict/verdict.hpp"

// Makes what it can of a run whose stored documents are damaged. Whatever is left can show a leak,
// but never that there was none. Pure functions: safe on any thread.
namespace canary {

// The ids of a plan's checks, by the number in their tokens.
using CheckIds = std::map<std::string, std::string>;

// What the run's own columns say, against which its plan can be tested.
struct RunHeading {
  std::string run;
  std::string environment;
  bool standing = false;
  CheckIds check_ids;
  std::string damage;  // why its report or one of its hits could not be stored
  std::optional<Grade> grade;
  Time opened_at;
  Time window_end;
  CANARY_FIELDS(run, environment, standing, check_ids, damage, grade, opened_at, window_end)
};

// Throws a std::runtime_error if the run is known to be damaged, or the plan is not all of its own.
void require_intact(const RunHeading& heading, const Plan& plan);

// The members and the waivers of `json` that can be read. A check that is lost is made up from the
// heading, with no attempts.
Plan salvage_plan(const RunHeading& heading, std::string_view json);

// The results in `json` that can be read.
std::optional<Report> salvage_report(std::string_view json);

// All that can still be read of a run.
struct SalvagedRun {
  RunHeading heading;
  Plan plan;
  std::optional<Report> report;
  std::vector<Hit> hits;
  std::vector<Hit> late_hits;
};

// FAIL if what is left shows that, or the run has failed before, and otherwise UNRESOLVED. It has
// only the checks that failed, and its reasons give `cause`.
Verdict verdict_without_judging(const SalvagedRun& run, const std::string& cause);

}  // namespace canary
