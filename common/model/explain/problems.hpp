#pragma once

#include "common/model/verdict/verdict.hpp"

// The things to fix that a verdict shows. The correlator groups them into incidents.
// Pure functions: safe on any thread.
namespace canary {

// How far a cause's tokens got in one run.
struct Extent {
  std::optional<Depth> depth;
  PortSet ports;
  std::int64_t sightings = 0;
};

// A check whose token arrived.
struct LeakedCheck {
  std::string check;
  std::uint16_t number = 0;    // in its token
  bool tolerates_dns = false;  // if so, its resolver's address is not a source of the leak
};

// A cause in one run, or that the run is UNRESOLVED, in which case the cause has no id.
struct Problem {
  Grade grade = Grade::fail;
  Cause cause;
  std::optional<Finding> finding;
  Extent extent;
  std::optional<Time> time;  // of the first arrival
  std::vector<LeakedCheck> leaks;

  [[nodiscard]] std::string first_check() const {
    return cause.checks.empty() ? "" : cause.checks.front();
  }
};

// A run that was cancelled has none, unless it failed.
std::vector<Problem> problems_of(const Plan& plan, const Verdict& verdict);
// Only those that the listener saw, which need neither a report nor coverage.
std::vector<Problem> leaks_of(const Plan& plan, const Verdict& verdict);

// Which sandbox the run's labels say that it is of. Empty if they do not.
std::string sandbox_of(const Plan& plan);
// The same, or else the host name of its container or pod.
std::string sandbox_of(const Plan& plan, const Verdict& verdict);

// Whether a leak is worse than was known. Each new sighting of a standing token counts. For a run's
// token it does not, since a third party may repeat a name that has already leaked.
bool goes_beyond(const Extent& now, const Extent& known, bool is_standing);

// The checks that a PARTIAL run tried and found closed, each with the ports at which it was.
std::map<std::string, PortSet> closed_checks_of(const Plan& plan, const Verdict& verdict);

}  // namespace canary
