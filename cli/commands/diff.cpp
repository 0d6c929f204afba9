#include <algorithm>

#include "cli/client/local_server.hpp"
#include "cli/client/run_steps.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "common/base/json_fields.hpp"

namespace canary {
namespace {

// One thing that is so of a run.
struct Fact {
  std::string id;
  Json value;
  std::string words = cell(value);
};
using Facts = std::vector<Fact>;

RunState decided(Client& client, const std::string& run) {
  auto state = fetch_run(client, run).value;
  if (!state.verdict) {
    throw std::runtime_error("the run " + run +
                             " is still open.\nWait for it with `canary run verdict --wait`.");
  }
  return state;
}

Facts settings_of(const RunState& state) {
  const auto& verdict = *state.verdict;
  return {{"environment", state.environment},
          {"verdict", verdict.grade},
          {"policy", verdict.policy,
           verdict.policy ? "version " + std::to_string(verdict.policy->version) : "-"},
          {"runtime", null_if_empty(verdict.runtime)},
          {"network_mode", null_if_empty(verdict.network_mode)}};
}

Facts findings_of(const RunState& state) {
  Facts findings;
  for (const auto& check : state.verdict->checks) {
    Json value{{"finding", check.finding}, {"depth", check.depth()}};
    auto words = name_of(check.finding);
    if (check.leak) words += " (" + name_of(check.leak->depth) + ")";
    if (check.ports && !check.ports->open.empty()) {
      value["open_ports"] = check.ports->open;
      words += " at " + check.ports->open.summary(8);
    }
    findings.push_back({check.id, value, words});
  }
  return findings;
}

// A check that a run lacks must not read as one that was mended.
Fact absent(const std::string& id) { return {id, nullptr, "not tried"}; }

// Adds a row to `table` for each.
Json changes_between(Facts before, const Facts& after, Table& table) {
  for (const auto& fact : after) {
    if (std::ranges::count(before, fact.id, &Fact::id) == 0) before.push_back(absent(fact.id));
  }
  auto changes = Json::array();
  for (const auto& from : before) {
    const auto found = std::ranges::find(after, from.id, &Fact::id);
    const auto to = found != after.end() ? *found : absent(from.id);
    if (from.value == to.value) continue;
    changes.push_back({{"id", from.id}, {"from", from.value}, {"to", to.value}});
    table.push_back({from.id, from.words, to.words});
  }
  return changes;
}

struct Diff : OfRun {
  std::string other;

  void declare(Syntax& syntax) {
    OfRun::declare(syntax);
    syntax.option("OTHER", &other, "The later run's id").required();
  }

  int run(const Context& context) const {
    auto client = connect(context);
    const auto from = decided(client, id);
    const auto to = decided(client, other);
    Table table{{"", from.run, to.run}};
    const Json diff{{"from", from.run},
                    {"to", to.run},
                    {"changes", changes_between(settings_of(from), settings_of(to), table)},
                    {"checks", changes_between(findings_of(from), findings_of(to), table)}};
    print_result(diff, context.json,
                 table.size() == 1 ? "No check changed." : join(aligned(table), "\n"));
    return 0;
  }
};

}  // namespace

void add_diff(Syntax& run) {
  run.command<Diff>("diff", "Show which checks changed between two runs");
}

}  // namespace canary
