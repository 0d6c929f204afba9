#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "cli/client/local_server.hpp"
#include "cli/client/run_steps.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "common/evidence/sighting_csv.hpp"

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

struct Sightings {
  std::string of_run;
  std::string environment;
  std::string since;
  std::string until;
  std::string source;
  std::string name;
  std::string protocol;
  std::string format;
  bool as_csv = false;
  bool follow = false;
  bool raw = false;

  void declare(Syntax& syntax) {
    syntax.option("--run", &of_run, "Only this run's");
    syntax.option("--env", &environment, "Only this environment's");
    syntax.option("--since", &since, "From this time, or from this long ago: 15m");
    syntax.option("--until", &until, "Up to this time, or to this long ago");
    syntax.option("--source", &source, "Only from this address or network");
    syntax.option("--name", &name, "Only those whose name contains this; * stands for anything");
    syntax.option("--protocol", &protocol, "Only dns, icmp, udp, tcp, tls or http");
    syntax.option("--format", &format, "text, json or csv").one_of({"text", "json", "csv"});
    syntax.flag("--csv", as_csv, "The same as --format csv");
    syntax.flag("--follow", follow, "Keep printing as more arrive");
    syntax.flag("--raw", raw, "With --json, add each record's bytes in base64");
  }

  int run(const Context& context) const {
    auto client = connect(context);
    auto query = fmt::format("run={}&environment={}&since={}&until={}&source={}&protocol={}&raw={}",
                             url_escape(of_run), url_escape(environment), url_escape(since),
                             url_escape(until), url_escape(source), url_escape(protocol), raw);
    // An earlier release's server refuses this parameter, even when it is empty.
    if (!name.empty()) query += "&name=" + url_escape(name);
    const bool csv = as_csv || format == "csv";
    const bool json = context.json || format == "json";
    auto header = csv_header;
    read_sightings(client, query, follow, [&](const Json& page) {
      if (csv) return print_raw(std::string(std::exchange(header, {})) + csv_rows(page));
      std::string text;
      for (const auto& sighting : page) {
        text += (json ? dump_json(sighting) : for_terminal(line_of(sighting))) + "\n";
      }
      print_raw(text);
    });
    if (!of_run.empty()) tell_of_those_left_out(client);
    return 0;
  }

  void tell_of_those_left_out(Client& client) const {
    const auto page = client.get("/v1/sightings?limit=1&run=" + url_escape(of_run));
    if (const auto count = page.value("left_out", 0LL); count > 0) {
      print_problem(fmt::format(
          "{} more were counted and not kept, since the run is past retention.run_size.", count));
    }
  }
};

}  // namespace

void add_sightings(Syntax& program) {
  program.command<Sightings>("sightings", "List what has arrived, oldest first");
}

}  // namespace canary
