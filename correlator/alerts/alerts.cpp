#include "correlator/alerts/alerts.hpp"

#include <spdlog/spdlog.h>

#include "common/base/json_fields.hpp"
#include "common/model/verdict/rules.hpp"
#include "correlator/alerts/news.hpp"
#include "correlator/alerts/raising.hpp"
#include "correlator/incidents/incidents.hpp"

namespace canary {
namespace {

constexpr int runs_at_once = 100;
constexpr int delivery_limit_seconds = 10;
// A node or a control must be away this long, while we were not.
constexpr auto patience = 10s;
// A run has one alert, which should name all the ports that its sweeps find.
constexpr auto gathering_time = 400ms;

// `change` is a row of the query `change_conditions`.
void raise_change(Transaction& transaction, const Json& change) {
  const bool began = change.at("began");
  const std::string kind = change.at("kind");
  const auto& subject = change.at("subject");
  Json data{{"environment", nullptr}, {"run", nullptr}, {"summary", nullptr}};
  data[kind] = subject;
  if (kind == "environment") {
    data["summary"] = subject.get<std::string>() +
                      " is overdue: no full run has ended within its policy's `every`. Look at the "
                      "job that checks it.";
    if (began) raise_alert(transaction, std::nullopt, "overdue", data);
  } else if (kind == "node") {
    data["summary"] =
        "The node " + subject.get<std::string>() +
        (began ? " is down, or cannot ship. Runs that need it are UNRESOLVED." : " is up again.");
    raise_alert(transaction, std::nullopt, began ? "node_down" : "node_up", data);
  } else {
    const auto place = subject.get<Endpoint>().text();
    data["summary"] = began ? "Controls are not arriving at " + place + ". Run `canary doctor`."
                            : "Controls are arriving at " + place + " again.";
    raise_alert(transaction, std::nullopt, began ? "control_down" : "control_up", data);
  }
}

// Returns whether it raised any.
bool tell_of(Transaction& transaction, const RunNews& news) {
  auto alerts = alerts_for(news);
  if (alerts.empty()) return false;
  const auto hearing = transaction.run("hearing_of_run", {news.plan.run});
  if (hearing.at("is_muted") == true) return false;
  // A run that has alerted already does so again when it goes beyond what someone attended to.
  const int deepenings = hearing.at("deepenings");
  if (deepenings > 0) alerts.erase(alerts.begin(), alerts.end() - 1);  // the others are old news
  bool raised = false;
  for (const auto& alert : alerts) {
    Json data{{"environment", news.plan.environment},
              {"run", news.plan.run},
              {"summary", alert.summary},
              {"labels", news.plan.labels},
              {"incidents", hearing.at("incidents")}};
    write_if_set(data, "open_ports", alert.open_ports);
    const auto key = alert.key + (deepenings > 0 ? fmt::format(" deeper {}", deepenings) : "");
    raised |= raise_alert(transaction, key, alert.type, data);
  }
  return raised;
}

}  // namespace

void Alerts::start() {
  for (const auto& webhook : settings_.webhooks) {
    delivering_.emplace_back().start("webhook " + webhook.name(),
                                     [this, &webhook] { return deliver(webhook); });
  }
  watching_.start("alerts", [this] { return watch(); });
}

bool Alerts::raise_news(Transaction& transaction) {
  const auto now = boot_clock();
  std::erase_if(swept_since_, [&](const auto& entry) { return now - entry.second > patience; });
  const auto runs = transaction.run("take_news", {runs_at_once}).get<std::vector<std::string>>();
  bool any = std::ssize(runs) == runs_at_once && swept_since_.empty();  // more may wait
  Incidents incidents(transaction);
  for (const auto& run : runs) {
    const auto news = transaction.run("run_news", {run}).get<RunNews>();
    if (is_being_swept(news) &&
        now - swept_since_.try_emplace(run, now).first->second < gathering_time) {
      transaction.run("keep_news", {run});
      continue;
    }
    incidents.add_leaks(news.plan, decide(news.plan, news.report, news.hits, {}));
    if (!news.late_hits.empty())
      incidents.add_leaks(news.plan, decide(news.plan, std::nullopt, news.late_hits, {}));
    any |= tell_of(transaction, news);
  }
  return any;
}

Worker::Rest Alerts::watch() {
  auto transaction = store_.begin();
  const auto now = boot_clock();
  if (now - std::exchange(last_worked_, now) > 3s) working_since_ = now;
  const bool reviewing = now >= next_review_;
  bool raised = false;
  if (reviewing) {
    transaction.run("lock_conditions");
    for (const auto& webhook : settings_.webhooks) transaction.run("note_webhook", {webhook.id()});
    for (const auto& change : transaction.run(
             "change_conditions", {Duration(patience), now - working_since_ > patience})) {
      raise_change(transaction, change);
      raised = true;
    }
  }
  raised |= raise_news(transaction);
  transaction.commit();
  if (reviewing) next_review_ = now + 900ms;
  if (!raised) return 250ms;
  for (auto& worker : delivering_) worker.wake();
  return 0ms;
}

Worker::Rest Alerts::deliver(const Webhook& webhook) {
  const auto alert = store_.run(
      "claim_delivery", {webhook.id(), delivery_limit_seconds + 5, Duration(webhook.spacing())});
  if (alert.is_null()) return 1s;
  const auto delivery = post_alert(webhook, alert, settings_.dashboard_url, delivery_limit_seconds);
  const auto pause = pause_after(webhook, delivery, alert.at("failures"));
  const std::int64_t number = alert.at("number");
  auto transaction = store_.begin();
  transaction.run("pause_webhook", {webhook.id(), Duration(pause), delivery.failure});
  if (delivery.failure.empty()) {
    transaction.run("finish_delivery", {webhook.id(), number});
  } else {
    spdlog::warn("webhook {}: {}; the alert will be sent again{}", webhook.name(), delivery.failure,
                 pause > 1s ? fmt::format(", and nothing for {} s", pause.count()) : "");
    transaction.run("postpone_delivery", {webhook.id(), number, delivery.failure});
  }
  transaction.commit();
  return std::min(pause, 1s);
}

}  // namespace canary
