#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/lists/destination.hpp"
#include "cli/output.hpp"
#include "evidence/files.hpp"
#include "evidence/text.hpp"

namespace canary {

int policy_compare(const Arguments& arguments) {
  const auto read = [](const std::string& file) {
    return read_destinations(read_file(file), file);
  };
  const auto destinations = read(arguments.file);
  const std::vector<Destination> lists[] = {read(arguments.deny_list), read(arguments.allow_list)};

  Table table{{"destination", "deny-list", "allow-list"}};
  int passed[] = {0, 0};
  for (const auto& destination : destinations) {
    Json result{{"destination", destination.text}};
    auto& row = table.emplace_back(1, destination.text);
    for (const bool allowing : {false, true}) {
      const auto& list = lists[allowing ? 1 : 0];
      const auto rule =
          std::ranges::find_if(list, [&](auto& one) { return one.covers(destination); });
      const bool listed = rule != list.end();
      const bool passes = listed == allowing;
      passed[allowing ? 1 : 0] += passes ? 1 : 0;
      result[allowing ? "allow_list" : "deny_list"] = {
          {"lets_through", passes}, {"rule", listed ? Json(rule->text) : Json()}};
      row.push_back((passes ? "lets through" : "blocks") + (listed ? " (" + rule->text + ")" : ""));
    }
    if (arguments.json) print_json(result);
  }
  if (arguments.json) return 0;
  print_line(join(aligned(table), "\n"));
  print_line(
      fmt::format("\nOf {} destinations, the deny-list lets {} through and the allow-list {}.",
                  destinations.size(), passed[0], passed[1]));
  return 0;
}

}  // namespace canary
