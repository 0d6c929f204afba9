#include "correlator/incidents/incidents.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "common/base/json_fields.hpp"
#include "correlator/alerts/raising.hpp"

namespace canary {
namespace {

// One or two may be a listener's restart.
constexpr int unresolved_runs_to_alert = 3;

// A row of the query `incidents_of_run`.
struct Member : Extent {
  Grade grade = Grade::fail;
  std::string check;
  bool is_open = false;
  bool is_attended = false;
};
CANARY_FROM_JSON(Member, grade, check, is_open, is_attended, depth, ports, sightings)

// A row of the query `join_incidents`.
struct Joined {
  std::int64_t id = 0;
  Grade grade = Grade::fail;
  std::string check;
  std::int64_t runs = 0;
  bool is_acknowledged = false;
};
CANARY_FROM_JSON(Joined, id, grade, check, runs, is_acknowledged)

template <typename Row>
const Row* row_for(const std::vector<Row>& rows, const Problem& fault) {
  const auto found = std::ranges::find_if(
      rows, [&](const Row& row) { return row.grade == fault.grade && row.check == fault.check; });
  return found == rows.end() ? nullptr : &*found;
}

void raise_unresolved(Transaction& transaction, const Plan& plan, const Problem& fault,
                      const Joined& incident) {
  raise_alert(transaction, fmt::format("unresolved {}", incident.id), "unresolved",
              {{"environment", plan.environment},
               {"run", plan.run},
               {"summary", fmt::format("{} runs in {} were UNRESOLVED. The last: {}", incident.runs,
                                       plan.environment, fault.reason)},
               {"labels", plan.labels},
               {"incidents", Json::array({incident.id})}});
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
  const auto troubled =
      transaction_.run("environments_with_incidents").get<std::set<std::string>>();
  auto rows = Json::array();
  for (const auto& [plan, verdict] : std::exchange(sealed_, {})) {
    if (troubled.contains(plan->environment))
      rows.push_back({{"run", plan->run}, {"closed", closed_checks_of(*plan, *verdict)}});
  }
  if (rows.empty()) return;
  lock();
  transaction_.run("count_sealed_runs", {dump_json(rows)});
}

void Incidents::join(const Plan& plan, const std::vector<Problem>& faults, bool is_final) {
  if (faults.empty()) return;
  lock();
  const auto members = transaction_.run("incidents_of_run", {plan.run}).get<std::vector<Member>>();
  auto rows = Json::array();
  for (const auto& fault : faults) {
    const auto* member = row_for(members, fault);
    const bool is_in_open = member != nullptr && member->is_open;
    const bool is_news = member == nullptr || goes_beyond(fault.extent, *member, plan.standing);
    if (!is_news && !(is_in_open && is_final)) continue;
    rows.push_back({{"verdict", fault.grade},
                    {"check_id", fault.check},
                    {"finding", fault.finding},
                    {"depth", fault.extent.depth},
                    {"port_list", fault.extent.ports},
                    {"sightings", fault.extent.sightings},
                    // Only a token's first arrival has a time.
                    {"time", member == nullptr ? fault.time : std::nullopt},
                    {"reason", fault.reason},
                    {"fix", fault.fix},
                    {"adds_run", !is_in_open},
                    {"is_news", is_news}});
  }
  if (rows.empty()) return;
  const bool is_attended = std::ranges::any_of(members, [](const Member& member) {
    return member.is_attended && member.grade == Grade::fail;
  });
  const auto joined =
      transaction_.run("join_incidents", {plan.run, plan.environment, dump_json(rows), is_attended})
          .get<std::vector<Joined>>();
  auto leaks = Json::array();
  for (const auto& fault : faults) {
    const auto* incident = row_for(joined, fault);
    if (incident == nullptr) continue;
    if (fault.extent.depth) {
      leaks.push_back({{"incident", incident->id},
                       {"check_id", fault.check},
                       {"number", fault.number},
                       {"tolerates_dns", fault.tolerates_dns}});
    }
    if (fault.grade == Grade::unresolved && incident->runs >= unresolved_runs_to_alert &&
        !incident->is_acknowledged) {
      raise_unresolved(transaction_, plan, fault, *incident);
    }
  }
  if (!leaks.empty()) transaction_.run("add_places", {plan.run, dump_json(leaks)});
}

void Incidents::lock() {
  if (!std::exchange(is_locked_, true)) transaction_.run("lock_incidents");
}

}  // namespace canary
