#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/client/local_server.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "cli/setup/diagnosis.hpp"
#include "common/base/text.hpp"

namespace canary {
namespace {

using Status = Diagnosis::Status;

constexpr std::array<std::string_view, 4> status_names = {"ok", "skipped", "warning", "failed"};

Diagnosis name_configuration(const Config& config) {
  if (!config.file.empty()) return {"config", Status::ok, "read from " + config.file.string()};
  return {
      "config", Status::warning,
      "none was found, so what follows is about the defaults: " + config.listener.zones.at(0).name +
          " on loopback",
      "Name yours with --config, run this as a user who may read /etc/canary/canary.toml, or\n"
      "write one with `canary init`. For a server elsewhere, set CANARY_URL and CANARY_API_KEY."};
}

Diagnoses ask_correlator(const Context& context, const std::optional<Config>& config) {
  if (config && !config->is_correlator && context.access.url.empty()) {
    return {{"round trip", Status::skipped, "this node is only a listener",
             "Set CANARY_URL and CANARY_API_KEY to ask its correlator."}};
  }
  try {
    auto client = connect(context);
    auto all = examine_fleet(client);
    for (auto& one : examine_from_outside(client)) all.push_back(std::move(one));
    return all;
  } catch (const ApiError& error) {
    const auto lines = split(error.what(), '\n');
    return {{"round trip", Status::failed, std::string(lines.front()), std::string(lines.back())}};
  }
}

struct Doctor {
  static void declare(Syntax& syntax) { syntax.footer("Exit status: 1 if a check failed."); }

  static int run(const Context& context) {
    const auto config = local_config(context);
    auto all = config ? examine_host(*config)
                      : Diagnoses{{"delegation", Status::skipped, "no configuration was found here",
                                   "Run this on the server too."}};
    if (config) all.insert(all.begin(), name_configuration(*config));
    for (auto& one : ask_correlator(context, config)) all.push_back(std::move(one));

    for (const auto& [check, status, detail, remedy] : all) {
      const auto word = status_names.at(static_cast<std::size_t>(status));
      auto text = fmt::format("{:8} {:12} {}", word, check, detail);
      for (const auto line : split(remedy, '\n')) {
        if (!line.empty()) text += fmt::format("\n{:22}{}", "", line);
      }
      print_result({{"check", check},
                    {"status", word},
                    {"detail", detail},
                    {"remedy", remedy.empty() ? Json() : Json(remedy)}},
                   context.json, text);
    }
    return std::ranges::count(all, Status::failed, &Diagnosis::status) > 0 ? exit_fault : 0;
  }
};

}  // namespace

void add_doctor(Syntax& program) {
  program.command<Doctor>("doctor", "Check the set-up, with a remedy for each fault");
}

}  // namespace canary
