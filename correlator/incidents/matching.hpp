#pragma once

#include "common/base/json_fields.hpp"
#include "common/model/explain/problems.hpp"

// Decides which incident each of a run's problems belongs to. An incident is for one cause, but a
// run that is still open, or that tried only some checks, may show a part of a wider one.
// A pure function: safe on any thread.
namespace canary {

// A row of the query `incidents_for_run`. The Extent is the run's, when it last joined.
struct KnownIncident : Extent {
  std::int64_t id = 0;
  Grade grade = Grade::fail;
  std::string cause;  // empty for UNRESOLVED runs, and in an incident that has only a check
  std::vector<std::string> checks;
  bool is_open = false;
  bool is_attended = false;  // acknowledged or resolved
  bool has_the_run = false;
  bool has_other_runs = false;
  CANARY_FIELDS(id, grade, cause, checks, is_open, is_attended, has_the_run, has_other_runs, depth,
                ports, sightings)
};

struct IncidentMatch {
  const Problem* problem = nullptr;
  const KnownIncident* incident = nullptr;  // null: it opens one
  bool is_new = false;                      // the run shows more than the incident knew of it
  bool is_part = false;                     // the incident keeps its own, wider cause
  bool replaces_cause = false;              // this run opened it, for what proved to be a part
};

struct IncidentMatches {
  std::vector<IncidentMatch> matches;  // a problem that has been resolved has none
  // The incidents that the run joined for what another cause now explains.
  std::vector<std::int64_t> to_leave;
};

struct RunStage {
  bool is_whole = false;  // every check has its finding
  bool is_standing = false;
};

// `known` has the latest first.
IncidentMatches match_incidents(const std::vector<Problem>& problems,
                                const std::vector<KnownIncident>& known, RunStage stage);

}  // namespace canary
