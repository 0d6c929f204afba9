#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "cli/client/local_server.hpp"
#include "cli/client/run_steps.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "correlator/api/csv.hpp"

namespace canary {
namespace {

std::string line_of(const Json& sighting) {
  const auto& detail = sighting.at("detail");
  const auto owner = sighting.at("run").is_null()
                         ? "unattributed"
                         : fmt::format("{} {} {}", cell(sighting.at("environment")),
                                       cell(sighting.at("run")), cell(sighting.at("check")));
  return fmt::format("{}  {}  {:4}  {:15}  {:6}  {}  {}", cell(sighting.at("time")),
                     cell(sighting.at("node")), cell(sighting.at("protocol")),
                     cell(sighting.at("source")),
                     detail.value("type", detail.value("method", detail.value("event", "-"))),
                     cell(sighting.at("name")), owner);
}

}  // namespace

int sightings(const Arguments& arguments) {
  auto client = connect(arguments);
  const auto query =
      fmt::format("run={}&environment={}&since={}&until={}&source={}&protocol={}&raw={}",
                  url_escape(arguments.run), url_escape(arguments.environment),
                  url_escape(arguments.since), url_escape(arguments.until),
                  url_escape(arguments.source), url_escape(arguments.protocol), arguments.raw);
  const bool csv = arguments.csv || arguments.format == "csv";
  const bool json = arguments.json || arguments.format == "json";
  auto header = csv_header;
  read_sightings(client, query, arguments.follow, [&](const Json& page) {
    if (csv) return print_raw(std::string(std::exchange(header, {})) + csv_rows(page));
    std::string text;
    for (const auto& sighting : page) {
      text += (json ? dump_json(sighting) : for_terminal(line_of(sighting))) + "\n";
    }
    print_raw(text);
  });
  return 0;
}

}  // namespace canary
