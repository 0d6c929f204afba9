#include "correlator/alerts/alerts.hpp"

#include <fmt/core.h>

#include <utility>

#include "common/base/json_fields.hpp"
#include "common/base/log.hpp"
#include "common/model/explain/reasons.hpp"
#include "correlator/alerts/outbox.hpp"
#include "correlator/alerts/run_alerts.hpp"
#include "correlator/incidents/incidents.hpp"

namespace canary {
namespace {

constexpr int runs_at_once = 100;
constexpr int delivery_limit_seconds = 10;
// A node or a control must be down this long, while this correlator was running.
constexpr auto min_outage = 10s;
// A run has one alert, which should name all the ports that its sweeps find.
constexpr auto gathering_time = 400ms;

enum class ConditionKind : std::uint8_t { environment, node, endpoint };
constexpr auto condition_kind_names =
    std::to_array<std::string_view>({"environment", "node", "endpoint"});
constexpr const auto& names_of(ConditionKind /*any*/) { return condition_kind_names; }

// An environment that is overdue, or a node or endpoint that is down.
struct ConditionChange {
  ConditionKind kind = ConditionKind::environment;
  RawJson subject;  // a name, or an Endpoint
  bool began = false;
  CANARY_FIELDS(kind, subject, began)
};

struct RunIncidents {
  std::vector<std::int64_t> incidents;
  bool is_muted = false;
  int deepenings = 0;
  CANARY_FIELDS(incidents, is_muted, deepenings)
};

struct ClaimedAlert {
  AlertMessage message;
  std::int64_t number = 0;
  int failures = 0;  // of its webhook, in a row

  void fields(JsonFields& json) {
    message.fields(json);
    CANARY_MEMBERS(json, number, failures);
  }
};

void raise_change(Transaction& transaction, const ConditionChange& change) {
  const bool began = change.began;
  AlertData data;
  if (change.kind == ConditionKind::environment) {
    data.environment = from_json<std::string>(change.subject.text);
    data.summary = *data.environment +
                   " is overdue: no full run has ended within its policy's `every`. Look at the "
                   "job that checks it.";
    if (began) raise_alert(transaction, std::nullopt, "overdue", data);
  } else if (change.kind == ConditionKind::node) {
    data.node = from_json<std::string>(change.subject.text);
    data.summary =
        "The node " + *data.node +
        (began ? " is down, or cannot ship. Runs that need it are UNRESOLVED." : " is up again.");
    raise_alert(transaction, std::nullopt, began ? "node_down" : "node_up", data);
  } else {
    data.endpoint = change.subject;
    const auto endpoint = from_json<Endpoint>(change.subject.text).text();
    data.summary = began ? "Controls are not arriving at " + endpoint + ". Run `canary doctor`."
                         : "Controls are arriving at " + endpoint + " again.";
    raise_alert(transaction, std::nullopt, began ? "control_down" : "control_up", data);
  }
}

// Returns whether it raised any.
bool raise_for_run(Transaction& transaction, const RunActivity& activity) {
  auto alerts = alerts_for(activity);
  if (alerts.empty()) return false;
  const auto& plan = activity.plan;
  const auto [incidents, is_muted, deepenings] =
      transaction.get<RunIncidents>("alert_state_of_run", {plan.run});
  if (is_muted) return false;
  // A run alerts again when it goes beyond what was acknowledged, but only with its latest alert.
  if (deepenings > 0) alerts.erase(alerts.begin(), alerts.end() - 1);
  bool raised = false;
  for (const auto& alert : alerts) {
    const auto key = alert.key + (deepenings > 0 ? fmt::format(" deeper {}", deepenings) : "");
    raised |= raise_alert(transaction, key, alert.type,
                          {.environment = plan.environment,
                           .run = plan.run,
                           .summary = alert.summary,
                           .labels = plan.labels,
                           .incidents = incidents,
                           .open_ports = alert.open_ports});
  }
  return raised;
}

}  // namespace

void Alerts::start() {
  for (const auto& webhook : settings_.webhooks) {
    delivering_.emplace_back().start("webhook " + webhook.name(),
                                     [this, &webhook] { return deliver(webhook); });
  }
  raising_.start("alerts", [this] { return raise_due(); });
}

bool Alerts::raise_run_alerts(Transaction& transaction) {
  const auto now = boot_clock();
  std::erase_if(swept_since_, [&](const auto& entry) { return now - entry.second > min_outage; });
  const auto runs = transaction.get<std::vector<std::string>>("take_changed_runs", {runs_at_once});
  bool any = std::ssize(runs) == runs_at_once && swept_since_.empty();  // more may wait
  Incidents incidents(transaction);
  for (const auto& run : runs) {
    const auto activity = load_activity(transaction, run);
    if (is_being_swept(activity) &&
        now - swept_since_.try_emplace(run, now).first->second < gathering_time) {
      transaction.run("keep_run_changed", {run});
      continue;
    }
    incidents.add_leaks(activity.plan, decide(activity.plan, activity.report, activity.hits, {}));
    if (!activity.late_hits.empty())
      incidents.add_leaks(activity.plan,
                          decide(activity.plan, std::nullopt, activity.late_hits, {}));
    any |= raise_for_run(transaction, activity);
  }
  return any;
}

Worker::Delay Alerts::raise_due() {
  auto transaction = store_.begin();
  const auto now = boot_clock();
  if (now - std::exchange(last_worked_, now) > 3s) working_since_ = now;
  const bool reviewing = now >= next_review_;
  bool raised = false;
  if (reviewing) {
    transaction.run("lock_conditions");
    for (const auto& webhook : settings_.webhooks) transaction.run("note_webhook", {webhook.id()});
    for (const auto& change : transaction.get<std::vector<ConditionChange>>(
             "change_conditions", {Duration(min_outage), now - working_since_ > min_outage})) {
      raise_change(transaction, change);
      raised = true;
    }
  }
  raised |= raise_run_alerts(transaction);
  transaction.commit();
  if (reviewing) next_review_ = now + 900ms;
  if (!raised) return 250ms;
  for (auto& worker : delivering_) worker.wake();
  return 0ms;
}

Worker::Delay Alerts::deliver(const Webhook& webhook) {
  const auto alert = store_.get<std::optional<ClaimedAlert>>(
      "claim_delivery", {webhook.id(), delivery_limit_seconds + 5, Duration(webhook.spacing())});
  if (!alert) return 1s;
  const auto delivery =
      post_alert(webhook, alert->message, settings_.dashboard_url, delivery_limit_seconds);
  const auto pause = pause_after(webhook, delivery, alert->failures);
  const auto number = alert->number;
  auto transaction = store_.begin();
  transaction.run("pause_webhook", {webhook.id(), Duration(pause), delivery.failure});
  if (delivery.failure.empty()) {
    transaction.run("finish_delivery", {webhook.id(), number});
  } else {
    log_warning("webhook {}: {}; the alert will be sent again{}", webhook.name(), delivery.failure,
                pause > 1s ? fmt::format(", and nothing for {} s", pause.count()) : "");
    transaction.run("postpone_delivery", {webhook.id(), number, delivery.failure});
  }
  transaction.commit();
  return std::min(pause, 1s);
}

}  // namespace canary
