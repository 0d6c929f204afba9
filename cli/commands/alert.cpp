#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/client/local_server.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"

namespace canary {
namespace {

struct AlertTest {
  static int run(const Context& context) {
    const auto results = connect(context).post("/v1/alerts/test", Json::object()).at("webhooks");
    print_list(results, context.json, {"webhook", "delivered", "failure"});
    if (std::all_of(results.begin(), results.end(),
                    [](const Json& one) { return one.at("delivered").get<bool>(); }))
      return 0;
    throw std::runtime_error(
        "a webhook did not take the sample.\nCheck its url in the server's configuration.");
  }
};

struct AlertList {
  static int run(const Context& context) {
    const auto alerts = connect(context).get("/v1/alerts").at("alerts");
    print_list(alerts, context.json, {"timestamp", "type", "pending", "summary"});
    const auto held = std::find_if(alerts.begin(), alerts.end(), [](const Json& alert) {
      return !alert.value("failure", Json()).is_null();
    });
    if (held != alerts.end() && !context.json) {
      print_problem("alerts are waiting for a webhook: " + cell(held->at("failure")) +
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
