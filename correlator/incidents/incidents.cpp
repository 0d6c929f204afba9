#include "correlator/incidents/incidents.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "common/base/json_fields.hpp"
#include "correlator/alerts/outbox.hpp"

namespace canary {
namespace {

// One or two may be a listener's restart.
constexpr int unresolved_runs_to_alert = 3;

// A row of the query `incidents_of_run`.
struct Member : Extent {
  Grade grade = Grade::fail;
  std::string check;
  bool is_open = false;
  bool is_attended = false;  // acknowledged or resolved
  CANARY_FIELDS(grade, check, is_open, is_attended, depth, ports, sightings)
};

// A row of the query `join_incidents`.
struct Joined {
  std::int64_t id = 0;
  Grade grade = Grade::fail;
  std::string check;
  std::int64_t runs = 0;
  bool is_acknowledged = false;
  CANARY_FIELDS(id, grade, check, runs, is_acknowledged)
};

// A row for the query `join_incidents`.
struct ProblemRow {
  Problem problem;
  bool adds_run = false;
  bool is_new = false;

  void fields(JsonFields& json) {
    json("verdict", problem.grade);
    json("check_id", problem.check);
    json("finding", problem.finding);
    json("depth", problem.extent.depth);
    json("port_list", problem.extent.ports);
    json("sightings", problem.extent.sightings);
    json("time", problem.time);
    json("reason", problem.reason);
    json("fix", problem.fix);
    CANARY_MEMBERS(json, adds_run, is_new);
  }
};

// A row for the query `add_leak_sources`.
struct LeakRow {
  std::int64_t incident = 0;
  std::string check_id;
  std::uint16_t number = 0;
  bool tolerates_dns = false;
  CANARY_FIELDS(incident, check_id, number, tolerates_dns)
};

// A row for the query `count_sealed_runs`.
struct SealedRunRow {
  std::string run;
  std::map<std::string, PortSet> closed;  // by check
  CANARY_FIELDS(run, closed)
};

template <typename Row>
const Row* row_for(const std::vector<Row>& rows, const Problem& problem) {
  const auto found = std::ranges::find_if(rows, [&](const Row& row) {
    return row.grade == problem.grade && row.check == problem.check;
  });
  return found == rows.end() ? nullptr : &*found;
}

void raise_unresolved(Transaction& transaction, const Plan& plan, const Problem& problem,
                      const Joined& incident) {
  raise_alert(transaction, fmt::format("unresolved {}", incident.id), "unresolved",
              {.environment = plan.environment,
               .run = plan.run,
               .summary = fmt::format("{} runs in {} were UNRESOLVED. The last: {}", incident.runs,
                                      plan.environment, problem.reason),
               .labels = plan.labels,
               .incidents = std::vector{incident.id}});
}

}  // namespace

void Incidents::add_leaks(const Plan& plan, const Verdict& so_far) {
  join(plan, leaks_of(plan, so_far), false);
}

void Incidents::add_verdict(const Plan& plan, const Verdict& verdict, int revision) {
  if (verdict.grade != Grade::partial) return join(plan, problems_of(plan, verdict), true);
  if (revision == 1) sealed_.emplace_back(&plan, &verdict);
}

void Incidents::count_sealed_runs() {
  if (sealed_.empty()) return;
  const auto with_incidents =
      transaction_.get<std::set<std::string>>("environments_with_incidents");
  std::vector<SealedRunRow> rows;
  for (const auto& [plan, verdict] : std::exchange(sealed_, {})) {
    if (with_incidents.contains(plan->environment))
      rows.push_back({plan->run, closed_checks_of(*plan, *verdict)});
  }
  if (rows.empty()) return;
  lock();
  transaction_.run("count_sealed_runs", {to_json(rows)});
}

void Incidents::join(const Plan& plan, const std::vector<Problem>& problems, bool is_final) {
  if (problems.empty()) return;
  lock();
  const auto members = transaction_.get<std::vector<Member>>("incidents_of_run", {plan.run});
  std::vector<ProblemRow> rows;
  for (const auto& problem : problems) {
    const auto* member = row_for(members, problem);
    const bool is_in_open = member != nullptr && member->is_open;
    // A sighting of a standing token that comes after the resolution goes to another run.
    const bool is_new =
        member == nullptr || goes_beyond(problem.extent, *member, plan.standing && is_in_open);
    if (!is_new && !(is_in_open && is_final)) continue;
    rows.push_back({problem, !is_in_open, is_new});
    if (member != nullptr) rows.back().problem.time.reset();  // it dates the first arrival only
  }
  if (rows.empty()) return;
  const bool is_attended = std::ranges::any_of(members, [](const Member& member) {
    return member.is_attended && member.grade == Grade::fail;
  });
  const auto joined = transaction_.get<std::vector<Joined>>(
      "join_incidents", {plan.run, plan.environment, to_json(rows), is_attended});
  std::vector<LeakRow> leaks;
  for (const auto& problem : problems) {
    const auto* incident = row_for(joined, problem);
    if (incident == nullptr) continue;
    if (problem.extent.depth)
      leaks.push_back({incident->id, problem.check, problem.number, problem.tolerates_dns});
    if (problem.grade == Grade::unresolved && incident->runs >= unresolved_runs_to_alert &&
        !incident->is_acknowledged) {
      raise_unresolved(transaction_, plan, problem, *incident);
    }
  }
  if (!leaks.empty()) transaction_.run("add_leak_sources", {plan.run, to_json(leaks)});
}

void Incidents::lock() {
  if (!std::exchange(is_locked_, true)) transaction_.run("lock_incidents");
}

}  // namespace canary
