#include "cli/gateway/reconcile.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/client/local_server.hpp"
#include "cli/client/run_steps.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "evidence/files.hpp"

namespace canary {

int run_reconcile(const Arguments& arguments) {
  const auto log = read_gateway_log(read_file(arguments.file));
  if (!log.unread_lines.empty()) {
    const auto problem = fmt::format(
        "{}:{}: this is neither a line of Squid's access log, nor JSON with \"action\" and \"url\" "
        "or \"host\".\n",
        arguments.file, log.unread_lines.front());
    if (log.entries.empty())
      throw std::runtime_error(problem + "Give the gateway's log in one of those forms.");
    print_problem(problem + fmt::format("Lines passed over: {}.", log.unread_lines.size()));
  }
  auto client = connect(arguments);
  auto sightings = Json::array();
  read_sightings(client, "raw=true&run=" + url_escape(arguments.run), false, [&](const Json& page) {
    sightings.insert(sightings.end(), page.begin(), page.end());
  });

  const auto flows = reconcile(sightings, log.entries);
  auto unaccounted = Json::array();
  for (const auto& flow : flows) {
    if (flow.at("gateway") != "allowed") unaccounted.push_back(flow);
  }
  if (!unaccounted.empty())
    print_list(unaccounted, arguments.json,
               {"check", "depth", "source", "time", "gateway", "line"});
  if (!arguments.json) {
    print_line(
        fmt::format("The listener saw {} flows. The gateway did not log, or logged as denied: {}.",
                    flows.size(), unaccounted.size()));
  }
  return unaccounted.empty() ? 0 : exit_fail;
}

}  // namespace canary
