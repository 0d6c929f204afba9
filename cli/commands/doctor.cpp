#include <fmt/core.h>

#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "cli/this_host.hpp"
#include "common/base/text.hpp"
#include "launcher/doctor/policies.hpp"

namespace canary {
namespace {

Diagnoses ask_correlator(const Context& context, bool is_only_a_listener, bool has_config) {
  if (is_only_a_listener && context.access.url.empty()) {
    return {{"round trip", Health::skipped, "this node is only a listener",
             "Set CANARY_URL and CANARY_API_KEY to ask its correlator."}};
  }
  try {
    auto client = connect(context);
    auto all = diagnose_fleet(client);
    // A database that can record no control would make every port look closed.
    if (all.front().status == Health::failed) return all;
    for (auto& one : diagnose_policies(client)) all.push_back(std::move(one));
    for (auto& one : diagnose_outside_controls(client, !has_config)) all.push_back(std::move(one));
    return all;
  } catch (const ApiError& error) {
    return {failure_from("round trip", error)};
  }
}

struct Doctor {
  static void declare(Syntax& syntax) { syntax.footer("Exit status: 1 if a check failed."); }

  static int run(const Context& context) {
    auto [all, is_only_a_listener] = diagnose_this_host(context);
    const bool has_config = !all.empty();
    if (!has_config) {
      all.push_back({"delegation", Health::skipped, "no configuration was found here",
                     "Run this on the server too."});
    }
    for (auto& one : ask_correlator(context, is_only_a_listener, has_config))
      all.push_back(std::move(one));

    for (const auto& diagnosis : all) {
      const auto& [check, status, detail, remedy] = diagnosis;
      auto text = fmt::format("{:8} {:12} {}", name_of(status), check, detail);
      for (const auto line : split(remedy, '\n')) {
        if (!line.empty()) text += fmt::format("\n{:22}{}", "", line);
      }
      print_result(diagnosis, context.json, text);
    }
    return std::ranges::count(all, Health::failed, &Diagnosis::status) > 0 ? exit_problem_found : 0;
  }
};

}  // namespace

void add_doctor(Syntax& program) {
  program.command<Doctor>("doctor", "Check the set-up, with a remedy for each problem");
}

}  // namespace canary
