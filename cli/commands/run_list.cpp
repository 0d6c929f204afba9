#include "cli/client/local_server.hpp"
#include "cli/client/pages.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "common/base/text.hpp"

namespace canary {
namespace {

std::string notes_on(const Json& run) {
  std::vector<std::string> notes;
  for (const char* flag : {"leaking", "narrowed", "standing", "cancelled"}) {
    if (run.value(flag, false)) notes.emplace_back(flag);
  }
  for (const auto& [key, value] : run.at("labels").items())
    notes.push_back(key + "=" + cell(value));
  return join(notes, " ");
}

struct RunList {
  std::string environment;
  std::vector<std::string> labels;
  std::string verdict;
  std::string since;
  std::string until;
  std::string incident;
  std::optional<long> limit;

  void declare(Syntax& syntax) {
    syntax.option("--env", &environment, "Only this environment's");
    syntax.option("--label", &labels, "Only those with this KEY=VALUE; may be repeated")
        .one_value_each_time();
    syntax.option("--verdict", &verdict, "Only FAIL, UNRESOLVED, PARTIAL or OPEN ones");
    syntax.option("--since", &since,
                  "Opened from then: a time, a date, or like 15m for that long ago");
    syntax.option("--until", &until, "Opened up to then; a date takes in that day");
    syntax.option("--incident", &incident, "Only those in the incident with this id");
    syntax.option("--limit", &limit, "At most this many (50; all with --json)").positive();
  }

  int run(const Context& context) const {
    auto filters = filter("environment", environment) + filter("verdict", verdict) +
                   filter("since", since) + filter("until", until) + filter("incident", incident);
    for (const auto& label : labels) {
      // An unset variable must not widen the list.
      if (label.empty()) throw std::runtime_error("--label is empty.\nWrite it as KEY=VALUE.");
      filters += filter("label", label);
    }
    auto client = connect(context);
    auto [runs, has_more] =
        fetch_list(client, "runs", filters,
                   limit.value_or(context.json ? std::numeric_limits<long>::max() : 50));
    if (!context.json) {
      for (auto& run : runs) run["notes"] = notes_on(run);
    }
    print_list(runs, context.json, {"run", "environment", "verdict", "opened_at", "notes"});
    if (has_more && !limit) print_problem("these are the latest 50. --limit shows more.");
    return 0;
  }
};

}  // namespace

void add_run_list(Syntax& run) { run.command<RunList>("list", "Find runs, newest first"); }

}  // namespace canary
