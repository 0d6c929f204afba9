#include "correlator/metrics.hpp"

#include <nlohmann/json.hpp>

#include "common/model/verdict/verdict.hpp"

namespace canary {
namespace {

void add_from_database(Metrics& all, Transaction& transaction) {
  const auto status = transaction.run("status");
  const auto number = [&](const char* key) { return status.at(key).get<double>(); };
  all.add("runs_open", "Runs with no verdict yet.", number("runs_open"));
  all.add("environments_overdue", "Those with no full run within `every`.",
          number("environments_overdue"));
  all.add("alerts_pending", "Alerts that a webhook has yet to accept.", number("alerts_pending"));
  all.add("database_bytes", "The database's size.", number("database_bytes"));
  for (const auto& kind : transaction.run("count_incidents")) {
    all.add("incidents_open", "Incidents that nobody has resolved.", kind.at("count").get<double>(),
            {{"verdict", kind.at("verdict")}, {"state", kind.at("state")}});
  }
  for (const auto& node : transaction.run("list_nodes", {""})) {
    if (node.at("state") == "retired" || node.at("state") == "new") continue;
    const Metrics::Labels labels{{"node", node.at("name")}};
    all.add("node_up", "Whether its heartbeats are arriving.", node.at("state") == "up", labels);
    if (node.at("lag_seconds").is_null()) continue;
    all.add("node_lag_seconds", "The age of its last heartbeat.",
            node.at("lag_seconds").get<double>(), labels);
    all.add("node_backlog_bytes", "What it has yet to ship.",
            node.at("backlog_bytes").get<double>(), labels);
  }
  for (const auto& control : transaction.run("list_controls")) {
    if (control.at("served") == false) continue;
    all.add("control_up", "Whether controls are arriving there.", control.at("arriving") == true,
            {{"zone", control.at("zone")},
             {"service", control.at("service")},
             {"address", control.at("address")},
             {"port", control.at("port").dump()}});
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
  bool answers = true;
  try {
    auto transaction = services.store.begin();
    add_from_database(all, transaction);
  } catch (const DatabaseAway&) {
    answers = false;
  } catch (const DatabaseRefusal&) {
    answers = false;
  }
  all.add("database_up", "Whether PostgreSQL answers, and can be written to.", answers);
  return all;
}

}  // namespace canary
