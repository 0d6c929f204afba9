#pragma once

#include <map>

#include "common/model/verdict/verdict.hpp"

namespace canary {

struct Revision {
  int revision = 0;
  Grade verdict = Grade::unresolved;
  Time decided_at;
  std::vector<std::string> reasons;
};

// Sightings that came too late to revise a verdict.
struct LateHit {
  std::string check;
  Depth protocol = Depth::dns;
  std::int64_t sightings = 0;
  Time time;
  std::string source;
};

// A check of an open run that has got out.
struct OpenLeak {
  std::string check;
  std::string reason;
  std::string fix;
};

// A run as the API shows it. As JSON, the verdict's members stand among its own.
struct RunState {
  std::string run;
  std::string environment;
  std::optional<Verdict> verdict;  // nothing while it is open
  int revision = 0;
  Time opened_at;
  Time window_end;
  std::optional<Time> decided_at;
  std::map<std::string, std::string> labels;
  std::vector<Revision> revisions;
  std::vector<LateHit> late;
  std::vector<OpenLeak> leaks_so_far;  // while it is open

  // An open run clears nothing.
  [[nodiscard]] Grade grade() const { return verdict ? verdict->grade : Grade::unresolved; }
};

constexpr std::string_view still_open = "The run is still open.";

void to_json(Json&, const RunState&);
void from_json(const Json&, RunState&);

}  // namespace canary
