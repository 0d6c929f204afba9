#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/client/local_server.hpp"
#include "cli/client/run_steps.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "evidence/text.hpp"

namespace canary {
namespace {

Json decided(Client& client, const std::string& run) {
  auto verdict = client.get(run_path(run));
  if (verdict.at("verdict").is_null()) {
    throw std::runtime_error("the run " + run +
                             " is still open.\nWait for it with `canary run verdict --wait`.");
  }
  return verdict;
}

Json findings_of(const Json& verdict) {
  auto findings = Json::object();
  for (const auto& check : verdict.at("checks")) {
    findings[cell(check.at("id"))] = {{"finding", check.at("finding")},
                                      {"depth", check.at("depth")}};
  }
  return findings;
}

std::string words_for(const Json& state) {
  if (!state.is_object()) return cell(state);
  if (state.contains("version")) return "version " + cell(state.at("version"));
  return cell(state.at("finding")) +
         (state.at("depth").is_null() ? "" : " (" + cell(state.at("depth")) + ")");
}

Json changes_between(const Json& from, const Json& to, const std::vector<std::string>& names) {
  auto changes = Json::array();
  for (const auto& name : names) {
    const auto before = from.value(name, Json());
    const auto after = to.value(name, Json());
    if (before != after) changes.push_back({{"id", name}, {"from", before}, {"to", after}});
  }
  return changes;
}

}  // namespace

int run_diff(const Arguments& arguments) {
  auto client = connect(arguments);
  const auto from = decided(client, arguments.run);
  const auto to = decided(client, arguments.other_run);
  const auto before = findings_of(from);
  const auto after = findings_of(to);
  auto either = before;
  either.update(after);
  std::vector<std::string> ids;
  for (const auto& [id, state] : either.items()) ids.push_back(id);

  const Json diff{
      {"from", from.at("run")},
      {"to", to.at("run")},
      {"changes",
       changes_between(from, to, {"environment", "verdict", "policy", "runtime", "network_mode"})},
      {"checks", changes_between(before, after, ids)}};
  Table table{{"", cell(from.at("run")), cell(to.at("run"))}};
  for (const char* part : {"changes", "checks"}) {
    for (const auto& change : diff.at(part)) {
      table.push_back(
          {cell(change.at("id")), words_for(change.at("from")), words_for(change.at("to"))});
    }
  }
  print_result(diff, arguments.json,
               table.size() == 1 ? "No check changed." : join(aligned(table), "\n"));
  return 0;
}

}  // namespace canary
