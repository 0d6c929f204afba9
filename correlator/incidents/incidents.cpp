#include "correlator/incidents/incidents.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "common/base/json_fields.hpp"
#include "common/model/explain/cause_table.hpp"
#include "correlator/alerts/outbox.hpp"
#include "correlator/incidents/matching.hpp"

namespace canary {
namespace {

// One or two may be a listener's restart.
constexpr int unresolved_runs_to_alert = 3;

// A row of the query `join_incidents`.
struct Joined {
  std::int64_t id = 0;
  std::string cause;  // the problem's
  std::int64_t runs = 0;
  bool is_acknowledged = false;
  CANARY_FIELDS(id, cause, runs, is_acknowledged)
};

// A row for the query `join_incidents`.
struct ProblemRow {
  IncidentMatch match;

  void fields(JsonFields& json) {
    const auto& problem = *match.problem;
    const auto* incident = match.incident;
    const bool has_the_run = incident != nullptr && incident->has_the_run;
    json.computed("incident", incident == nullptr ? std::nullopt : std::optional(incident->id));
    json.computed("verdict", problem.grade);
    json.computed("cause", problem.cause.id);
    json.computed("summary", problem.cause.summary);
    json.computed("reason", problem.cause.seen);
    json.computed("fix", problem.cause.fix);
    // Its words name the run's ports, and the incident's other runs may have others.
    if (const auto& row = row_of(CauseKind::open_ports); problem.cause.id == row.id) {
      json.computed("general_summary", std::string(row.summary));
      json.computed("general_fix", std::string(row.fix));
    }
    json.computed("check_id", problem.first_check());
    json.computed("checks", problem.cause.checks);
    json.computed("finding", problem.finding);
    json.computed("depth", problem.extent.depth);
    json.computed("port_list", problem.extent.ports);
    json.computed("sightings", problem.extent.sightings);
    json.computed("time", has_the_run ? std::nullopt : problem.time);  // of the first arrival only
    json.computed("adds_run", !has_the_run);
    json("is_new", match.is_new);
    json("is_part", match.is_part);
    json("replaces_cause", match.replaces_cause);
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
  std::string sandbox;
  std::map<std::string, PortSet> closed;  // by check
  CANARY_FIELDS(run, sandbox, closed)
};

// Unless `is_final`, a problem that its incident has already is left out.
std::vector<ProblemRow> rows_for(const std::vector<IncidentMatch>& matches, bool is_final) {
  std::vector<ProblemRow> rows;
  for (const auto& match : matches) {
    const auto is_same_incident = [&](const ProblemRow& row) {
      return match.incident != nullptr && row.match.incident == match.incident;
    };
    if ((match.is_new || is_final) && std::ranges::none_of(rows, is_same_incident))
      rows.push_back({match});
  }
  return rows;
}

void raise_unresolved(Transaction& transaction, const Plan& plan, const Problem& problem,
                      const Joined& incident) {
  raise_alert(transaction, fmt::format("unresolved {}", incident.id), "unresolved",
              {.environment = plan.environment,
               .run = plan.run,
               .summary = fmt::format("{} runs in {} were UNRESOLVED. The last: {}", incident.runs,
                                      plan.environment, problem.cause.seen),
               .labels = plan.labels,
               .incidents = std::vector{incident.id}});
}

}  // namespace

void Incidents::add_leaks(const Plan& plan, const Verdict& so_far) {
  join(plan, so_far, leaks_of(plan, so_far), false);
}

void Incidents::add_verdict(const Plan& plan, const Verdict& verdict, int revision) {
  if (verdict.grade != Grade::partial) return join(plan, verdict, problems_of(plan, verdict), true);
  if (revision == 1) sealed_.emplace_back(&plan, &verdict);
}

void Incidents::count_sealed_runs() {
  if (sealed_.empty()) return;
  const auto with_incidents =
      transaction_.get<std::set<std::string>>("environments_with_incidents");
  std::vector<SealedRunRow> rows;
  for (const auto& [plan, verdict] : std::exchange(sealed_, {})) {
    if (with_incidents.contains(plan->environment))
      rows.push_back({plan->run, sandbox_of(*plan), closed_checks_of(*plan, *verdict)});
  }
  if (rows.empty()) return;
  lock();
  transaction_.run("count_sealed_runs", {to_json(rows)});
}

void Incidents::join(const Plan& plan, const Verdict& verdict, const std::vector<Problem>& problems,
                     bool is_final) {
  if (problems.empty()) return;
  lock();
  const auto known = transaction_.get<std::vector<KnownIncident>>("incidents_for_run",
                                                                  {plan.run, plan.environment});
  const bool is_whole = is_final && !plan.narrowed && !plan.standing && !verdict.ended_early();
  const auto [matches, to_leave] = match_incidents(problems, known, {is_whole, plan.standing});
  if (!to_leave.empty()) transaction_.run("leave_incidents", {plan.run, to_json(to_leave)});
  const auto rows = rows_for(matches, is_final);
  if (rows.empty()) return;
  const bool is_attended = std::ranges::any_of(known, [](const KnownIncident& one) {
    return one.has_the_run && one.is_attended && one.grade == Grade::fail;
  });
  const auto joined = transaction_.get<std::vector<Joined>>(
      "join_incidents", {plan.run, plan.environment, to_json(rows), is_attended});
  std::vector<std::int64_t> ids;
  std::vector<LeakRow> leaks;
  for (const auto& incident : joined) {
    const auto& problem =
        *std::ranges::find(problems, incident.cause, [](auto& one) { return one.cause.id; });
    ids.push_back(incident.id);
    for (const auto& [check, number, tolerates_dns] : problem.leaks)
      leaks.push_back({incident.id, check, number, tolerates_dns});
    if (problem.grade == Grade::unresolved && incident.runs >= unresolved_runs_to_alert &&
        !incident.is_acknowledged) {
      raise_unresolved(transaction_, plan, problem, incident);
    }
  }
  if (!leaks.empty()) transaction_.run("add_leak_sources", {plan.run, to_json(leaks)});
  if (const auto name = sandbox_of(plan, verdict); !name.empty())
    transaction_.run("add_sandbox", {to_json(ids), name, !sandbox_of(plan).empty(), plan.run});
}

void Incidents::lock() {
  if (!std::exchange(is_locked_, true)) transaction_.run("lock_incidents");
}

}  // namespace canary
