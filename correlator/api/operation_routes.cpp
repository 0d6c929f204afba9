#include <future>
#include <nlohmann/json.hpp>

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "correlator/api/call.hpp"
#include "correlator/refusal.hpp"

namespace canary {
namespace {

HttpResponse status(Call& call) { return json_response(call.services.store.run("status")); }

HttpResponse list_alerts(Call& call) {
  return json_response({{"alerts", call.services.store.run("list_alerts")}});
}

void resume(Store& store, const Webhook& webhook) {
  try {
    store.run("resume_webhook", {webhook.id()});
  } catch (const DatabaseAway&) {
    return;  // its pause ends by itself, and the caller should still hear of the sample
  }
}

// Past the outbox, so that the caller hears what each webhook made of it.
HttpResponse test_alert(Call& call) {
  constexpr int limit_seconds = 5;
  const auto& settings = call.services.settings.alerts;
  if (settings.webhooks.empty()) {
    throw Refusal(409,
                  "No webhook is configured.\nAdd a [[webhook]] table, and restart the server.");
  }
  const Json alert{{"id", "msg_" + to_hex(random_bytes(16))},
                   {"type", "test"},
                   {"timestamp", format_time(wall_clock())},
                   {"data",
                    {{"environment", nullptr},
                     {"run", nullptr},
                     {"summary", "A test from Egress Canary. Nothing has leaked."}}}};
  std::vector<std::future<Delivery>> posts;
  for (const auto& webhook : settings.webhooks) {
    posts.push_back(std::async(std::launch::async, post_alert, webhook, alert,
                               settings.dashboard_url, limit_seconds));
  }
  auto results = Json::array();
  for (std::size_t i = 0; i < posts.size(); ++i) {
    const auto failure = posts[i].get().failure;
    if (failure.empty()) resume(call.services.store, settings.webhooks[i]);
    results.push_back({{"webhook", settings.webhooks[i].name()},
                       {"delivered", failure.empty()},
                       {"failure", failure.empty() ? Json() : Json(failure)}});
  }
  return json_response({{"webhooks", results}});
}

}  // namespace

Routes operation_routes() {
  return {{"GET", "/v1/status", {Role::read}, status},
          {"GET", "/v1/alerts", {Role::read}, list_alerts},
          {"POST", "/v1/alerts/test", {}, test_alert}};
}

}  // namespace canary
