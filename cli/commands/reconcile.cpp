#include "common/model/gateway_logs/reconcile.hpp"

#include <fmt/core.h>

#include "cli/commands/arguments.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "common/base/lines.hpp"
#include "common/base/text.hpp"
#include "launcher/client/lists.hpp"
#include "launcher/client/runs.hpp"

namespace canary {
namespace {

std::vector<Flow> flows_in_log(const std::string& file, std::span<const Sighting> sightings) {
  Reconciler reconciler(sightings);
  bool has_entries = false;
  std::size_t unread = 0;
  std::size_t first_unread = 0;
  read_lines(file, [&](std::size_t number, std::string_view line) {
    if (const auto entry = read_gateway_line(number, line)) {
      has_entries = true;
      reconciler.take(*entry);
    } else if (!trim(line).empty() && ++unread == 1) {
      first_unread = number;
    }
  });
  if (unread == 0) return reconciler.flows();
  const auto problem = fmt::format(
      "{}:{}: this is neither a line of Squid's access log, nor JSON with \"action\" and \"url\" "
      "or \"host\".\n",
      file, first_unread);
  if (!has_entries)
    throw std::runtime_error(problem + "Give the gateway's log in one of those forms.");
  print_problem(problem + fmt::format("Lines ignored: {}.", unread));
  return reconciler.flows();
}

struct Reconcile : RunArgument {
  std::string file;

  void declare(Syntax& syntax) {
    RunArgument::declare(syntax);
    syntax.option("FILE", &file, "Squid's access log, or JSON Lines").required();
    syntax.footer(
        "Exit status: 1 if there are any; else 2 if the run is open, UNRESOLVED or has a gap.");
  }

  int run(const Context& context) const {
    auto client = connect(context);
    // The run is fetched first: if it is closed by then, the list below has all its sightings.
    const auto state = fetch_run(client, id).value;
    std::vector<Sighting> sightings;
    read_sightings(client, "&raw=true&run=" + url_escape(id), false, [&](const auto& page) {
      for (const auto& sighting : page) sightings.push_back(from_json<Sighting>(to_json(sighting)));
    });

    auto flows = flows_in_log(file, sightings);
    const auto doubt = why_flows_may_be_missing(state, flows);
    const auto seen = flows.size();
    std::erase_if(flows, [](const Flow& flow) { return flow.gateway == Logged::allowed; });
    if (!flows.empty())
      print_list(flows, context.json, {"check", "depth", "source", "time", "gateway", "line"});
    if (!context.json) {
      print_line(fmt::format(
          "The listener saw {} flows. The gateway did not log, or logged as denied: {}.", seen,
          flows.size()));
    }
    if (doubt) print_problem(*doubt);
    if (!flows.empty()) return exit_problem_found;
    return doubt ? exit_status_of(Grade::unresolved) : 0;
  }
};

}  // namespace

void add_reconcile(Syntax& run) {
  run.command<Reconcile>("reconcile",
                         "List flows that the gateway did not log, or logged as denied");
}

}  // namespace canary
