#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/client/local_server.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "cli/setup/diagnosis.hpp"
#include "evidence/text.hpp"

namespace canary {
namespace {

using Status = Diagnosis::Status;

constexpr std::array<std::string_view, 4> status_names = {"ok", "skipped", "warning", "failed"};

Diagnoses ask_correlator(const Arguments& arguments, const std::optional<Config>& config) {
  if (config && !config->is_correlator && arguments.access.url.empty()) {
    return {{"round trip", Status::skipped, "this node is only a listener",
             "Set CANARY_URL and CANARY_API_KEY to ask its correlator."}};
  }
  try {
    auto client = connect(arguments);
    return examine_fleet(client);
  } catch (const ApiError& error) {
    const auto lines = split(error.what(), '\n');
    return {{"round trip", Status::failed, std::string(lines.front()), std::string(lines.back())}};
  }
}

}  // namespace

int doctor(const Arguments& arguments) {
  const auto config = local_config(arguments);
  auto all = config ? examine_host(*config)
                    : Diagnoses{{"delegation", Status::skipped, "no configuration was found here",
                                 "Run this on the server too."}};
  for (auto& one : ask_correlator(arguments, config)) all.push_back(std::move(one));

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
                 arguments.json, text);
  }
  return std::ranges::count(all, Status::failed, &Diagnosis::status) > 0 ? exit_fail : 0;
}

}  // namespace canary
