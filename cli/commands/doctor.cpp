#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/client/local_server.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "cli/this_host.hpp"
#include "common/base/text.hpp"

namespace canary {
namespace {

using Status = Diagnosis::Status;

constexpr std::array<std::string_view, 4> status_names = {"ok", "skipped", "warning", "failed"};

Diagnoses ask_correlator(const Context& context, bool is_only_a_listener) {
  if (is_only_a_listener && context.access.url.empty()) {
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
    auto [all, is_only_a_listener] = examine_this_host(context);
    if (all.empty()) {
      all.push_back({"delegation", Status::skipped, "no configuration was found here",
                     "Run this on the server too."});
    }
    for (auto& one : ask_correlator(context, is_only_a_listener)) all.push_back(std::move(one));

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
