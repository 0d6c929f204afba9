#include "correlator/metrics.hpp"

#include "common/api/nodes.hpp"
#include "common/base/text.hpp"
#include "common/model/verdict/verdict.hpp"

namespace canary {
namespace {

struct IncidentCount {
  std::string verdict;
  std::string state;
  std::int64_t count = 0;
  CANARY_FIELDS(verdict, state, count)
};

void add_from_database(Metrics& all, Transaction& transaction) {
  const auto status = transaction.get<api::ServerStatus>("status");
  all.add("runs_open", "Runs with no verdict yet.", status.runs_open);
  all.add("environments_overdue", "Those with no full run within `every`.",
          status.environments_overdue);
  all.add("alerts_pending", "Alerts that a webhook has yet to accept.", status.alerts_pending);
  all.add("database_bytes", "The database's size.", status.database_bytes);
  for (const auto& kind : transaction.get<std::vector<IncidentCount>>("count_incidents")) {
    all.add("incidents_open", "Incidents that nobody has resolved.", kind.count,
            {{"verdict", kind.verdict}, {"state", kind.state}});
  }
  for (const auto& node : transaction.get<std::vector<api::Node>>("list_nodes", {""})) {
    if (node.state == "retired" || node.state == "new") continue;
    const Metrics::Labels labels{{"node", node.name}};
    all.add("node_up", "Whether its heartbeats are arriving.", node.state == "up", labels);
    if (!node.lag_seconds) continue;
    all.add("node_lag_seconds", "The age of its last heartbeat.", *node.lag_seconds, labels);
    all.add("node_backlog_bytes", "What it has yet to ship.", node.backlog_bytes, labels);
  }
  for (const auto& [endpoint, arriving, served] :
       transaction.get<std::vector<api::ControlStatus>>("list_controls")) {
    if (!served) continue;
    all.add("control_up", "Whether controls are arriving there.", arriving,
            {{"zone", endpoint.zone},
             {"service", name_of(endpoint.service)},
             {"address", endpoint.address},
             {"port", std::to_string(endpoint.port)}});
  }
}

}  // namespace

Metrics correlator_metrics(Services& services) {
  Metrics all;
  const auto& judged = services.judge.counts();
  for (std::size_t i = 0; i < grade_names.size(); ++i) {
    all.add("verdicts_total", "Verdicts and revisions that this process issued.",
            judged.verdicts.at(i).load(), {{"verdict", std::string(grade_names[i])}});
  }
  all.add("false_negatives_total", "Leaks that the probe called blocked.",
          judged.false_negatives.load());
  all.add("controls_sent_total", "Controls that this process sent.", services.controls.sent());
  all.add("api_refused_total", "Requests that the API had no room for.",
          services.refused_requests.load());
  bool is_up = !services.database_fault();
  try {
    auto transaction = services.store.begin_briefly();
    all.add("verdicts_overdue", "Runs whose verdicts should have come by now.",
            services.judge.count_overdue(transaction));
    add_from_database(all, transaction);
  } catch (const DatabaseFault&) {
    is_up = false;
  }
  all.add("database_up", "Whether PostgreSQL answers, and can be written to.", is_up);
  return all;
}

}  // namespace canary
