#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/client/local_server.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"

namespace canary {

int alert_test(const Arguments& arguments) {
  const auto results = connect(arguments).post("/v1/alerts/test", Json::object()).at("webhooks");
  print_list(results, arguments.json, {"webhook", "delivered", "failure"});
  if (std::all_of(results.begin(), results.end(),
                  [](const Json& one) { return one.at("delivered").get<bool>(); }))
    return 0;
  throw std::runtime_error(
      "a webhook did not take the sample.\nCheck its url in the server's configuration.");
}

int alert_list(const Arguments& arguments) {
  print_list(connect(arguments).get("/v1/alerts").at("alerts"), arguments.json,
             {"timestamp", "type", "pending", "summary"});
  return 0;
}

}  // namespace canary
