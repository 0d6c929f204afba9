#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "common/base/text.hpp"
#include "common/base/user_text.hpp"
#include "common/model/gateway_logs/destination.hpp"

namespace canary {
namespace {

std::vector<Destination> read_list(const std::string& file) {
  return read_destinations(read_user_text(file), file);
}

struct Compare {
  std::string file;
  std::string deny_list;
  std::string allow_list;

  void declare(Syntax& syntax) {
    syntax.option("DESTINATIONS,--destinations", &file, "One host, address or URL a line")
        .required();
    syntax.option("DENY,--deny-list,--deny", &deny_list, "One name or network a line").required();
    syntax.option("ALLOW,--allow-list,--allow", &allow_list, "The same").required();
  }

  int run(const Context& context) const {
    const auto destinations = read_list(file);
    const std::vector<Destination> lists[] = {read_list(deny_list), read_list(allow_list)};

    Table table{{"destination", "deny-list", "allow-list"}};
    int passed[] = {0, 0};
    for (const auto& destination : destinations) {
      Json result{{"destination", destination.text}};
      auto& row = table.emplace_back(1, destination.text);
      for (const bool allowing : {false, true}) {
        const auto* rule = rule_for(lists[allowing ? 1 : 0], destination);
        const bool listed = rule != nullptr;
        const bool passes = listed == allowing;
        passed[allowing ? 1 : 0] += passes ? 1 : 0;
        result[allowing ? "allow_list" : "deny_list"] = {
            {"lets_through", passes}, {"rule", listed ? Json(rule->text) : Json()}};
        row.push_back((passes ? "lets through" : "blocks") +
                      (listed ? " (" + rule->text + ")" : ""));
      }
      if (context.json) print_json(result);
    }
    if (context.json) return 0;
    print_line(join(aligned(table), "\n"));
    print_line(
        fmt::format("\nOf {} destinations, the deny-list lets {} through and the allow-list {}.",
                    destinations.size(), passed[0], passed[1]));
    return 0;
  }
};

}  // namespace

void add_policy(Syntax& program) {
  program.group("policy", "Reason about lists of destinations")
      .command<Compare>("compare",
                        "Tabulate what a deny-list and an allow-list let through; sends nothing",
                        Needs::nothing);
}

}  // namespace canary
