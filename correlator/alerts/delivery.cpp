#include "correlator/alerts/delivery.hpp"

#include <fmt/core.h>

#include "common/base/log.hpp"
#include "correlator/alerts/retries.hpp"

namespace canary {
namespace {

constexpr int delivery_limit_seconds = 10;
// Longer than a post can take.
constexpr int claim_seconds = delivery_limit_seconds + 5;

// The value of the query `claim_delivery`.
struct ClaimedAlert {
  std::int64_t number = 0;
  std::string id;
  std::string type;
  std::string timestamp;
  std::string data;  // unparsed, since it may be damaged
  int failures = 0;  // of its webhook, in a row
  CANARY_FIELDS(number, id, type, timestamp, data, failures)
};

std::optional<ClaimedAlert> claim_alert(Store& store, const Webhook& webhook) {
  auto transaction = store.begin();
  if (!transaction.find<bool>("lock_webhook", {webhook.id(), false})) return std::nullopt;
  transaction.run("admit_alerts", {webhook.id()});
  auto alert = transaction.find<ClaimedAlert>(
      "claim_delivery", {webhook.id(), claim_seconds, Duration(webhook.spacing())});
  transaction.commit();
  return alert;
}

void note_failed_post(Transaction& transaction, const Webhook& webhook, const ClaimedAlert& alert,
                      const Delivery& delivery, std::chrono::seconds pause) {
  const auto tries = transaction.find<Tries>("tries_of_alert", {webhook.id(), alert.number});
  if (!tries) return;  // the claim ran out, and another correlator has dealt with it
  const auto retry = retry_after(delivery, *tries);
  if (retry.gives_up) {
    log_error("webhook {}: {}; after {} tries the alert {} goes into a summary", webhook.name(),
              delivery.failure, tries->attempts, alert.id);
    sum_up(transaction, webhook.id(), {alert.number}, UnsentCause::refused);
    return;
  }
  log_warning("webhook {}: {}; the alert will be sent again{}", webhook.name(), delivery.failure,
              pause > 1s ? fmt::format(", and the webhook pauses for {} s", pause.count()) : "");
  transaction.run("postpone_delivery", {webhook.id(), alert.number, delivery.failure,
                                        Duration(retry.after), retry.is_refusal});
}

}  // namespace

Worker::Delay deliver_next(Store& store, const Webhook& webhook, const std::string& dashboard) {
  const auto alert = claim_alert(store, webhook);
  if (!alert) return 1s;
  const auto data = parse_json_as<AlertData>(alert->data);
  const auto delivery = data
                            ? post_alert(webhook, {alert->id, alert->type, alert->timestamp, *data},
                                         dashboard, delivery_limit_seconds)
                            : Delivery();
  auto transaction = store.begin();
  transaction.run("lock_webhook", {webhook.id(), true});
  if (!data) {
    log_error("the alert {} is damaged, so it goes into a summary", alert->id);
    sum_up(transaction, webhook.id(), {alert->number}, UnsentCause::damaged);
    transaction.commit();
    return 0s;
  }
  const auto pause = pause_after(webhook, delivery, alert->failures);
  transaction.run("note_post", {webhook.id(), Duration(pause.whole), Duration(pause.for_new_alert),
                                delivery.failure});
  if (delivery.failure.empty()) {
    transaction.run("finish_delivery", {webhook.id(), alert->number});
  } else {
    note_failed_post(transaction, webhook, *alert, delivery, pause.whole);
  }
  transaction.commit();
  return std::min(pause.whole, 1s);
}

}  // namespace canary
