#include <nlohmann/json.hpp>
#include <thread>

#include "cli/client/local_server.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "evidence/environment.hpp"
#include "evidence/text.hpp"

namespace canary {
namespace {

// lego gives arguments, and certbot variables.
Json challenge_of(const Arguments& arguments) {
  const auto name =
      arguments.name.empty() ? environment_variable("CERTBOT_DOMAIN") : arguments.name;
  const auto value =
      arguments.name.empty() ? environment_variable("CERTBOT_VALIDATION") : arguments.value;
  if (!name || value.value_or("").empty()) {
    throw std::runtime_error(
        "a name and a value are needed.\nGive both, or set CERTBOT_DOMAIN and CERTBOT_VALIDATION.");
  }
  return {{"name", *name}, {"value", *value}};
}

}  // namespace

int acme_present(const Arguments& arguments) {
  const auto challenge = challenge_of(arguments);
  auto client = connect(arguments);
  for (const auto until = boot_clock() + 30s;; std::this_thread::sleep_for(200ms)) {
    const auto state = client.post("/v1/acme/present", challenge);
    if (state.at("waiting_for").empty()) {
      print_result(state, arguments.json,
                   "Every node that is up serves the value at " + cell(state.at("name")) + ".");
      return 0;
    }
    if (boot_clock() < until) continue;
    throw std::runtime_error("these nodes have not taken up the value: " +
                             join(state.at("waiting_for").get<std::vector<std::string>>()) +
                             ".\nBring them back, or retire them.");
  }
}

int acme_cleanup(const Arguments& arguments) {
  const auto state = connect(arguments).post("/v1/acme/cleanup", challenge_of(arguments));
  print_result(state, arguments.json, "Withdrew the value from " + cell(state.at("name")) + ".");
  return 0;
}

}  // namespace canary
