#include "correlator/incidents/matching.hpp"

#include <algorithm>
#include <ranges>

namespace canary {
namespace {

bool is_among(const std::string& check, const std::vector<std::string>& checks) {
  return std::ranges::count(checks, check) > 0;
}

bool overlaps(const KnownIncident& incident, const Problem& problem) {
  return std::ranges::any_of(problem.cause.checks,
                             [&](auto& check) { return is_among(check, incident.checks); });
}

class IncidentMatcher {
 public:
  IncidentMatcher(const std::vector<KnownIncident>& known, RunStage stage)
      : known_(known), stage_(stage) {}

  IncidentMatches run(const std::vector<Problem>& problems) {
    for (const auto& problem : problems) add(problem);
    // The earliest is the likeliest to have been named in an alert.
    for (const auto& incident : known_ | std::views::reverse) {
      const auto is_explained = [&](const Problem& one) { return overlaps(incident, one); };
      if (!incident.has_the_run || !incident.is_open || incident.cause.empty() ||
          std::ranges::count(chosen_, &incident) > 0 ||
          std::ranges::none_of(problems, is_explained))
        continue;
      if (incident.has_other_runs || !incident.is_attended) leave_or_replace(incident);
    }
    return std::move(result_);
  }

 private:
  void add(const Problem& problem) {
    const auto* own = best_for(problem, &KnownIncident::has_the_run);
    // A sighting of a standing token that comes after the resolution goes to another run.
    const bool is_new =
        own == nullptr || goes_beyond(problem.extent, *own, stage_.is_standing && own->is_open);
    if (own != nullptr && !own->is_open && !is_new) return;
    const auto* incident =
        own != nullptr && own->is_open ? own : best_for(problem, &KnownIncident::is_open);
    chosen_.push_back(incident);
    const bool is_part = incident != nullptr && !has_same_cause(*incident, problem);
    result_.matches.push_back({&problem, incident, is_new, is_part});
  }

  [[nodiscard]] const KnownIncident* best_for(const Problem& problem,
                                              bool KnownIncident::* among) const {
    const auto find = [&](const auto& fits) -> const KnownIncident* {
      const auto found = std::ranges::find_if(known_, [&](const KnownIncident& one) {
        return one.*among && one.grade == problem.grade && fits(one);
      });
      return found == known_.end() ? nullptr : &*found;
    };
    if (const auto* same = find([&](auto& one) { return one.cause == problem.cause.id; }))
      return same;
    for (const auto& check : problem.cause.checks) {
      if (const auto* stored =
              find([&](auto& one) { return one.cause.empty() && is_among(check, one.checks); }))
        return stored;
    }
    if (stage_.is_whole || problem.cause.checks.empty()) return nullptr;
    return find([&](const KnownIncident& one) {
      return std::ranges::all_of(problem.cause.checks,
                                 [&](auto& check) { return is_among(check, one.checks); });
    });
  }

  static bool has_same_cause(const KnownIncident& incident, const Problem& problem) {
    return incident.cause.empty() || incident.cause == problem.cause.id;
  }

  // An incident keeps its number if it can, since an alert may have named it.
  void leave_or_replace(const KnownIncident& incident) {
    const auto heir = std::ranges::find_if(result_.matches, [&](const IncidentMatch& match) {
      return match.incident == nullptr && overlaps(incident, *match.problem);
    });
    if (heir == result_.matches.end() || incident.has_other_runs)
      return result_.to_leave.push_back(incident.id);
    heir->incident = &incident;
    heir->replaces_cause = true;
  }

  const std::vector<KnownIncident>& known_;
  RunStage stage_;
  std::vector<const KnownIncident*> chosen_;
  IncidentMatches result_;
};

}  // namespace

IncidentMatches match_incidents(const std::vector<Problem>& problems,
                                const std::vector<KnownIncident>& known, RunStage stage) {
  return IncidentMatcher(known, stage).run(problems);
}

}  // namespace canary
