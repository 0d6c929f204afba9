#include "correlator/alerts/alerts.hpp"

#include <fmt/core.h>

#include <utility>

#include "common/base/json_fields.hpp"
#include "common/base/log.hpp"
#include "common/base/text.hpp"
#include "common/model/explain/reasons.hpp"
#include "correlator/alerts/delivery.hpp"
#include "correlator/alerts/outbox.hpp"
#include "correlator/alerts/run_alerts.hpp"
#include "correlator/alerts/standing_alerts.hpp"
#include "correlator/incidents/incidents.hpp"
#include "correlator/store/bad_rows.hpp"

namespace canary {
namespace {

constexpr int runs_at_once = 100;
// A node or a control must be down this long, while this correlator was running.
constexpr auto min_outage = 10s;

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
  std::vector<std::string> sandboxes;
  CANARY_FIELDS(incidents, is_muted, deepenings, sandboxes)
};

// A row of the query `take_changed_runs`.
struct ChangedRun {
  std::string id;
  std::string environment;
  bool has_news = false;  // if not, it is a standing run for which something was put off
  CANARY_FIELDS(id, environment, has_news)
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

AlertData data_of(const Alert& alert, const Plan& plan, const RunIncidents& known) {
  return {.environment = plan.environment,
          .run = plan.run,
          .summary = alert.summary + (known.sandboxes.size() > 1
                                          ? " Its incidents name " + join(known.sandboxes) + "."
                                          : ""),
          .labels = plan.labels,
          .incidents = known.incidents,
          .causes = alert.causes,
          .sandboxes = known.sandboxes,
          .open_ports = alert.open_ports};
}

// Returns whether it raised any, as the next two do.
bool raise_for_run(Transaction& transaction, const RunActivity& activity) {
  auto alerts = alerts_for(activity);
  if (alerts.empty()) return false;
  const auto& plan = activity.plan;
  const auto incidents = transaction.get<RunIncidents>("alert_state_of_run", {plan.run});
  if (incidents.is_muted) return false;
  const auto deepenings = incidents.deepenings;
  // A run alerts again when it goes beyond what was acknowledged, but only with its latest alert.
  if (deepenings > 0) alerts.erase(alerts.begin(), alerts.end() - 1);
  bool raised = false;
  for (const auto& alert : alerts) {
    const auto key = alert.key + (deepenings > 0 ? fmt::format(" deeper {}", deepenings) : "");
    raised |= raise_alert(transaction, key, alert.type, data_of(alert, plan, incidents));
  }
  return raised;
}

// It also has the run judged again, when that is due.
bool raise_for_standing_run(Transaction& transaction, const Plan& plan, const Verdict& so_far,
                            const StandingState& state, bool is_quiet) {
  const auto alert_due = standing_alert_due(state);
  bool raised = false;
  if (alert_due == Due::now) {
    const auto alert = standing_alert(plan, so_far, state.alerts == 0);
    const auto incidents = transaction.get<RunIncidents>("alert_state_of_run", {plan.run});
    raised = raise_alert(transaction, std::nullopt, alert.type, data_of(alert, plan, incidents));
  }
  if (raised) transaction.run("note_standing_alert", {plan.run});
  // The verdict that an alert links to must show what the alert says.
  const auto revision_due = raised ? Due::now : standing_revision_due(state, is_quiet);
  if (revision_due == Due::now)
    transaction.run("revise_standing_run", {plan.run, state.totals.text});
  if (alert_due == Due::in_seconds) transaction.run("keep_run_changed", {plan.run});
  if (alert_due == Due::later || revision_due == Due::later)
    transaction.run("keep_standing_run_pending", {plan.run});
  return raised;
}

bool review_run(Transaction& transaction, const ChangedRun& run, const RunActivity& activity) {
  const auto& plan = activity.plan;
  const auto so_far = decide(plan, activity.report, activity.hits, {});
  Incidents incidents(transaction);
  incidents.add_leaks(plan, so_far);
  if (!activity.late_hits.empty()) {
    auto hits = activity.hits;
    hits.insert(hits.end(), activity.late_hits.begin(), activity.late_hits.end());
    incidents.add_leaks(plan, decide(plan, activity.report, hits, {}));
  }
  const auto standing = plan.standing ? transaction.find<StandingState>(
                                            "standing_state", {run.id, min_revision_bytes})
                                      : std::nullopt;
  return standing ? raise_for_standing_run(transaction, plan, so_far, *standing, !run.has_news)
                  : raise_for_run(transaction, activity);
}

// Its new evidence may be a leak, so someone must hear of it.
bool raise_for_damaged_run(Transaction& transaction, const ChangedRun& run,
                           const std::string& cause) {
  log_error("run {}: its incidents and alerts cannot be worked out: {}", run.id, cause);
  return raise_alert(
      transaction, "damaged " + run.id, "unresolved",
      {.environment = run.environment,
       .run = run.id,
       .summary = fmt::format("A run in {} is damaged in the database, and may have leaked. Look "
                              "at `canary sightings --run {}`.",
                              run.environment, run.id)});
}

}  // namespace

void Alerts::start() {
  for (const auto& webhook : settings_.webhooks) {
    delivering_.emplace_back().start("webhook " + webhook.name(), [this, &webhook] {
      return deliver_next(store_, webhook, settings_.dashboard_url);
    });
  }
  raising_.start("alerts", [this] { return raise_for_runs(); });
  reviewing_.start("outages", [this] { return raise_for_conditions(); });
  trimming_.start("outbox", [this] {
    note_webhooks();
    if (trim_outbox(store_)) wake_deliveries();
    return 2s;
  });
}

// An alert is queued only for the webhooks that the database knows.
void Alerts::note_webhooks() {
  for (const auto& webhook : settings_.webhooks) store_.run("note_webhook", {webhook.id()});
  has_noted_webhooks_ = true;
}

void Alerts::wake_deliveries() {
  for (auto& worker : delivering_) worker.wake();
}

bool Alerts::is_gathering(const RunActivity& activity) {
  const auto now = boot_clock();
  std::erase_if(gathering_since_,
                [&](const auto& entry) { return now - entry.second > min_outage; });
  const auto gathering_time = gathering_time_of(activity);
  return gathering_time > Duration() &&
         now - gathering_since_.try_emplace(activity.plan.run, now).first->second < gathering_time;
}

Worker::Delay Alerts::raise_for_runs() {
  if (!has_noted_webhooks_) note_webhooks();
  auto transaction = store_.begin();
  const auto runs = transaction.get<std::vector<ChangedRun>>("take_changed_runs", {runs_at_once});
  bool raised = false;
  bool any_gathering = false;
  for (const auto& run : runs) {
    const auto cause = try_row(transaction, [&] {
      const auto activity = load_activity(transaction, run.id);
      if (is_gathering(activity)) {
        transaction.run("keep_run_changed", {run.id});
        any_gathering = true;
      } else {
        raised |= review_run(transaction, run, activity);
      }
    });
    if (cause) raised |= raise_for_damaged_run(transaction, run, *cause);
  }
  transaction.commit();
  if (raised) wake_deliveries();
  const bool more_may_wait = std::ssize(runs) == runs_at_once && !any_gathering;
  return raised || more_may_wait ? 0ms : 250ms;
}

Worker::Delay Alerts::raise_for_conditions() {
  if (!has_noted_webhooks_) note_webhooks();
  auto transaction = store_.begin();
  const auto now = boot_clock();
  if (now - std::exchange(last_worked_, now) > 3s) working_since_ = now;
  transaction.run("lock_conditions");
  const auto changes = transaction.get<std::vector<ConditionChange>>(
      "change_conditions", {Duration(min_outage), now - working_since_ > min_outage});
  for (const auto& change : changes) {
    if (const auto cause = try_row(transaction, [&] { raise_change(transaction, change); }))
      log_error("no alert can be raised about {}: {}", printable(change.subject.text), *cause);
  }
  transaction.commit();
  if (!changes.empty()) wake_deliveries();
  return 1s;
}

}  // namespace canary
