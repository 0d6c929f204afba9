#include <algorithm>
#include <thread>

#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "cli/this_host.hpp"
#include "common/api/nodes.hpp"
#include "common/base/environment.hpp"
#include "common/base/text.hpp"
#include "common/evidence/shipment.hpp"

namespace canary {
namespace {

constexpr std::size_t challenge_value_length = 43;

struct ChallengeArguments {
  std::string name;
  std::string value;

  void declare(Syntax& syntax) {
    syntax.option("NAME", &name, "The domain, or its _acme-challenge name (CERTBOT_DOMAIN)");
    syntax.option("VALUE", &value, "The TXT value (CERTBOT_VALIDATION)");
  }

  // lego gives arguments, and certbot variables.
  [[nodiscard]] std::string challenge() const {
    const auto domain = name.empty() ? environment_variable("CERTBOT_DOMAIN") : name;
    const auto text = name.empty() ? environment_variable("CERTBOT_VALIDATION") : value;
    if (!domain || text.value_or("").empty()) {
      throw std::runtime_error(
          "a name and a value are needed.\nGive both, or set CERTBOT_DOMAIN and "
          "CERTBOT_VALIDATION.");
    }
    return to_json(api::ChallengeRequest{*domain, *text});
  }
};

struct AcmePresent : ChallengeArguments {
  int run(const Context& context) const {
    const auto wanted = challenge();
    auto client = connect(context);
    for (const auto until = boot_clock() + 30s;; std::this_thread::sleep_for(200ms)) {
      const auto state = client.post<api::ChallengeState>("/v1/acme/present", wanted);
      const auto& waiting = state.waiting_for;
      if (waiting.empty()) {
        print_result(state, context.json,
                     "Every node that is up serves the value at " + state.name + ".");
        return 0;
      }
      if (boot_clock() < until) continue;
      throw std::runtime_error("these nodes have not taken up the value: " + join(waiting) +
                               ".\nBring them back, or retire them.");
    }
  }
};

struct AcmeCleanup : ChallengeArguments {
  int run(const Context& context) const {
    const auto state = connect(context).post<api::ChallengeState>("/v1/acme/cleanup", challenge());
    print_result(state, context.json, "Withdrew the value from " + state.name + ".");
    return 0;
  }
};

}  // namespace

void add_acme(Syntax& program) {
  auto acme = program.group("acme", "DNS-01 challenges, for a wildcard certificate");
  add_host_acme_commands(acme);
  acme.command<AcmePresent>("present", "Serve a value on every node");
  acme.command<AcmeCleanup>("cleanup", "Stop serving it");
}

void escape_challenge_value(std::vector<std::string>& words) {
  if (words.size() > 3 && words[0] == "acme" && words.back().size() == challenge_value_length &&
      words.back().starts_with('-') && is_challenge_value(words.back()) &&
      std::ranges::count(words, "--") == 0) {
    words.insert(words.end() - 1, "--");
  }
}

}  // namespace canary
