#include "correlator/alerts/outbox.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/base/log.hpp"
#include "common/base/text.hpp"
#include "correlator/store/bad_rows.hpp"

namespace canary {
namespace {

// For each webhook: so many about runs, and as many again about all else, so that a node that keeps
// going down cannot push out a leak.
constexpr int max_waiting_alerts = 5000;
constexpr int summed_up_at_once = 20'000;
constexpr int counts_in_a_summary = 100;
constexpr std::size_t names_in_a_sentence = 10;

// By UnsentCause.
constexpr auto unsent_reasons = std::to_array<std::string_view>(
    {"too many were waiting", "the webhook kept refusing them", "they were damaged in the database",
     "they waited for a webhook that was removed"});

// A row of the query `webhooks_to_trim`.
struct StoredWebhook {
  std::string id;
  bool is_removed = false;
  CANARY_FIELDS(id, is_removed)
};

std::string what_they_are_about(const UnsentAlerts& alerts) {
  if (!alerts.environment.empty()) return "the environment " + alerts.environment;
  if (!alerts.node.empty()) return "the node " + alerts.node;
  const auto endpoint = parse_json_as<Endpoint>(alerts.endpoint ? alerts.endpoint->text : "");
  return endpoint ? endpoint->text() : "something unknown";
}

// "leak (40), node_down (2)", with the largest count first.
std::string largest_counts(const std::map<std::string, std::int64_t>& counts) {
  std::vector<std::pair<std::int64_t, std::string>> sorted;
  for (const auto& [name, count] : counts) sorted.emplace_back(-count, name);
  std::ranges::sort(sorted);
  sorted.resize(std::min(sorted.size(), names_in_a_sentence));
  std::vector<std::string> parts;
  for (const auto& [negated, name] : sorted)
    parts.push_back(fmt::format("{} ({})", name, -negated));
  if (counts.size() > sorted.size())
    parts.push_back(fmt::format("and {} more", counts.size() - sorted.size()));
  return join(parts);
}

// False if there was nothing to tell.
bool raise_summary(Transaction& transaction, const std::string& webhook) {
  AlertData data{.unsent = transaction.get<std::vector<UnsentAlerts>>(
                     "take_unsent_alerts", {webhook, counts_in_a_summary})};
  if (data.unsent.empty()) return false;
  data.summary = summary_of(data.unsent);
  transaction.run("raise_alert", {std::nullopt, "summary", to_json(data), webhook});
  log_warning("alert: {}", data.summary);
  return true;
}

bool hold_to_bound(Transaction& transaction, const std::string& webhook) {
  sum_up(transaction, webhook,
         transaction.get<std::vector<std::int64_t>>(
             "overflowing_alerts", {webhook, max_waiting_alerts, summed_up_at_once}),
         UnsentCause::overflow);
  return transaction.get<bool>("is_summary_due", {webhook}) && raise_summary(transaction, webhook);
}

// The other webhooks get its summaries.
bool forget_webhook(Transaction& transaction, const std::string& webhook) {
  const auto alerts =
      transaction.get<std::vector<std::int64_t>>("waiting_alerts", {webhook, summed_up_at_once});
  sum_up(transaction, webhook, alerts, UnsentCause::removed);
  if (std::ssize(alerts) == summed_up_at_once) return false;
  const bool raised = raise_summary(transaction, webhook);
  transaction.run("pass_on_summaries", {webhook});
  if (!raised) transaction.run("forget_webhook", {webhook});
  return raised;
}

}  // namespace

void UnsentAlerts::fields(JsonFields& json) {
  CANARY_MEMBERS(json, type, cause, count, first, last);
  json.if_set("environment", environment);
  json.if_set("node", node);
  json.if_set("endpoint", endpoint);
}

void AlertData::fields(JsonFields& json) {
  CANARY_MEMBERS(json, environment, run);
  json.required("summary", summary);
  json.if_set("node", node);
  json.if_set("endpoint", endpoint);
  json.if_set("labels", labels);
  json.if_set("incidents", incidents);
  json.if_set("causes", causes);
  json.if_set("sandboxes", sandboxes);
  json.if_set("open_ports", open_ports);
  json.if_set("unsent", unsent);
  json.if_set("link", link);
}

bool raise_alert(Transaction& transaction, const std::optional<std::string>& key,
                 const std::string& type, const AlertData& data) {
  if (!transaction.find<std::int64_t>("raise_alert", {key, type, to_json(data), std::nullopt}))
    return false;
  log_warning("alert: {}", data.summary);
  return true;
}

void sum_up(Transaction& transaction, const std::string& webhook,
            const std::vector<std::int64_t>& alerts, UnsentCause cause) {
  if (!alerts.empty()) transaction.run("sum_up_alerts", {webhook, to_json(alerts), name_of(cause)});
}

bool trim_outbox(Store& store) {
  bool raised = false;
  for (const auto& webhook : store.get<std::vector<StoredWebhook>>("webhooks_to_trim")) {
    auto transaction = store.begin();
    if (!transaction.find<bool>("lock_webhook", {webhook.id, true})) continue;
    const auto cause = try_row(transaction, [&] {
      raised |= (webhook.is_removed ? forget_webhook : hold_to_bound)(transaction, webhook.id);
    });
    if (cause) log_error("the alerts that wait for a webhook cannot be summed up: {}", *cause);
    transaction.commit();
  }
  return raised;
}

std::string summary_of(const std::vector<UnsentAlerts>& unsent) {
  std::int64_t total = 0;
  std::map<std::string, std::int64_t> types;
  std::map<std::string, std::int64_t> subjects;
  std::set<std::string> reasons;
  std::set<std::string> times;
  for (const auto& alerts : unsent) {
    total += alerts.count;
    types[alerts.type] += alerts.count;
    subjects[what_they_are_about(alerts)] += alerts.count;
    reasons.emplace(unsent_reasons.at(static_cast<std::size_t>(alerts.cause)));
    for (const auto& time : {alerts.first, alerts.last})
      times.insert(time.substr(0, time.find('.')) + "Z");
  }
  return fmt::format(
      "Alerts that were not sent, because {}: {}. Types: {}. About: {}. Raised from {} to {}. "
      "`canary incident list` and `canary node list` show how things stand.",
      join(std::vector(reasons.begin(), reasons.end()), ", or "), total, largest_counts(types),
      largest_counts(subjects), *times.begin(), *times.rbegin());
}

}  // namespace canary
