#include <algorithm>

#include "cli/commands/arguments.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "common/base/text.hpp"
#include "launcher/client/runs.hpp"

namespace canary {
namespace {

// A setting or a finding of one run.
struct Fact {
  std::string id;
  RawJson value;
  std::string text = cell(value);
};
using Facts = std::vector<Fact>;

struct CheckFinding {
  Finding finding{};
  std::optional<Depth> depth;
  std::optional<PortSet> open_ports;

  void fields(JsonFields& json) {
    CANARY_MEMBERS(json, finding, depth);
    json.if_set("open_ports", open_ports);
  }
};

struct Change {
  std::string id;
  RawJson from;
  RawJson to;
  CANARY_FIELDS(id, from, to)
};

struct RunDiff {
  std::string from;
  std::string to;
  std::vector<Change> changes;
  std::vector<Change> checks;
  CANARY_FIELDS(from, to, changes, checks)
};

RawJson raw_json(const auto& value) { return {to_json(value)}; }
RawJson null_if_empty(const std::string& text) { return text.empty() ? RawJson() : raw_json(text); }

RunState fetch_decided_run(Client& client, const std::string& run) {
  auto state = fetch_run(client, run).value;
  if (!state.verdict) {
    throw std::runtime_error("the run " + run +
                             " is still open.\nWait for it with `canary run verdict --wait`.");
  }
  return state;
}

Facts settings_of(const RunState& state) {
  const auto& verdict = *state.verdict;
  return {
      {"environment", raw_json(state.environment)},
      {"verdict", raw_json(verdict.grade)},
      {"policy", raw_json(verdict.policy),
       verdict.policy ? "version " + std::to_string(verdict.policy->version) : "-"},
      {"runtime", null_if_empty(verdict.runtime)},
      {"network_mode", null_if_empty(verdict.network_mode)},
      {"image_digest", null_if_empty(verdict.container ? verdict.container->image_digest : "")}};
}

Facts findings_of(const RunState& state) {
  Facts findings;
  for (const auto& check : state.verdict->checks) {
    CheckFinding value{check.finding, check.depth()};
    auto text = name_of(check.finding);
    if (check.leak) text += " (" + name_of(check.leak->depth) + ")";
    if (check.ports && !check.ports->open.empty()) {
      value.open_ports = check.ports->open;
      text += " at " + check.ports->open.summary(8);
    }
    findings.push_back({check.id, raw_json(value), text});
  }
  return findings;
}

// A check that a run lacks must not read as one that was fixed.
Fact not_tried(const std::string& id) { return {id, {}, "not tried"}; }

// Also adds a row to `table` for each change.
std::vector<Change> changes_between(Facts before, const Facts& after, Table& table) {
  for (const auto& fact : after) {
    if (std::ranges::count(before, fact.id, &Fact::id) == 0) before.push_back(not_tried(fact.id));
  }
  std::vector<Change> changes;
  for (const auto& from : before) {
    const auto found = std::ranges::find(after, from.id, &Fact::id);
    const auto to = found != after.end() ? *found : not_tried(from.id);
    if (from.value == to.value) continue;
    changes.push_back({from.id, from.value, to.value});
    table.push_back({from.id, from.text, to.text});
  }
  return changes;
}

struct Diff : RunArgument {
  std::string other;

  void declare(Syntax& syntax) {
    RunArgument::declare(syntax);
    syntax.option("OTHER", &other, "The later run's id").required();
  }

  int run(const Context& context) const {
    auto client = connect(context);
    const auto from = fetch_decided_run(client, id);
    const auto to = fetch_decided_run(client, other);
    Table table{{"", from.run, to.run}};
    const RunDiff diff{from.run, to.run, changes_between(settings_of(from), settings_of(to), table),
                       changes_between(findings_of(from), findings_of(to), table)};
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
