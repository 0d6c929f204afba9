#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "common/api/alerts.hpp"

namespace canary {
namespace {

struct AlertTest {
  static int run(const Context& context) {
    const auto results = connect(context).post<api::AlertTestReply>("/v1/alerts/test").webhooks;
    print_list(results, context.json, {"webhook", "delivered", "failure"});
    if (std::ranges::all_of(results, &api::WebhookResult::delivered)) return 0;
    throw std::runtime_error(
        "a webhook did not take the sample.\nCheck its url in the server's configuration.");
  }
};

struct AlertList {
  static int run(const Context& context) {
    const auto alerts = connect(context).get<api::AlertList>("/v1/alerts").alerts;
    print_list(alerts, context.json, {"timestamp", "type", "pending", "summary"});
    const auto held = std::ranges::find_if(
        alerts, [](const auto& alert) { return alert.value.failure.has_value(); });
    if (held != alerts.end() && !context.json) {
      print_problem("alerts are waiting for a webhook: " + *held->value.failure +
                    ".\n`canary alert test` shows which, and sends them on once it works.");
    }
    return 0;
  }
};

}  // namespace

void add_alert(Syntax& program) {
  auto alert = program.group("alert", "Alerts by webhook");
  alert.command<AlertTest>("test", "Send a sample to each webhook");
  alert.command<AlertList>("list",
                           "List the last 100, and how many webhooks have yet to take each");
}

}  // namespace canary
