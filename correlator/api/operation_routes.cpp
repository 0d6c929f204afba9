#include <future>

#include "common/api/alerts.hpp"
#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "correlator/api/call.hpp"
#include "correlator/refusal.hpp"

namespace canary {
namespace {

HttpResponse show_status(Call& call) { return json_response(call.services.status()); }

HttpResponse list_alerts(Call& call) {
  return json_response(api::AlertList{
      call.services.store.get<std::vector<api::Verbatim<api::ListedAlert>>>("list_alerts")});
}

void resume_webhook(Store& store, const Webhook& webhook) {
  try {
    store.run("resume_webhook", {webhook.id()});
  } catch (const DatabaseUnavailable&) {
    return;  // its pause ends by itself, and the caller should still get the test's result
  }
}

// It bypasses the outbox, so that the caller gets each webhook's answer.
HttpResponse test_alert(Call& call) {
  constexpr int limit_seconds = 5;
  const auto& settings = call.services.settings.alerts;
  if (settings.webhooks.empty()) {
    throw Refusal(409,
                  "No webhook is configured.\nAdd a [[webhook]] table, and restart the server.");
  }
  const AlertMessage alert{.id = "msg_" + to_hex(random_bytes(16)),
                           .type = "test",
                           .timestamp = format_time(wall_clock()),
                           .data = {.summary = "A test from Egress Canary. Nothing has leaked."}};
  std::vector<std::future<Delivery>> posts;
  for (const auto& webhook : settings.webhooks) {
    posts.push_back(std::async(std::launch::async, post_alert, webhook, alert,
                               settings.dashboard_url, limit_seconds));
  }
  api::AlertTestReply reply;
  for (std::size_t i = 0; i < posts.size(); ++i) {
    const auto failure = posts[i].get().failure;
    if (failure.empty()) resume_webhook(call.services.store, settings.webhooks[i]);
    reply.webhooks.push_back({settings.webhooks[i].name(), failure.empty(),
                              failure.empty() ? std::nullopt : std::optional(failure)});
  }
  return json_response(reply);
}

HttpResponse list_probes(Call& call) {
  return json_response(api::ProbeList{call.services.settings.probes.programs()});
}

HttpResponse download_probe(Call& call) {
  auto program = call.services.settings.probes.download(call.subject);
  if (!program) {
    throw Refusal(404,
                  "This server has no probe for that processor.\nThe package has one for x86_64 "
                  "and one for aarch64.");
  }
  return std::move(*program);
}

}  // namespace

Routes operation_routes() {
  return {{"GET", "/v1/status", {Role::read}, show_status},
          {"GET", "/v1/alerts", {Role::read}, list_alerts},
          {"POST", "/v1/alerts/test", {}, test_alert},
          {"GET", "/v1/probes", {Role::run, Role::read}, list_probes},
          {"GET", "/v1/probes/*", {Role::run, Role::read}, download_probe}};
}

}  // namespace canary
