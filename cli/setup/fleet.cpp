#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <thread>

#include "cli/output.hpp"
#include "cli/setup/diagnosis.hpp"
#include "common/evidence/announcement.hpp"

namespace canary {
namespace {

using Status = Diagnosis::Status;

constexpr double clock_tolerance_seconds = 5;

// A zone's address need not serve every raw port, but resolvers and probes will try these.
bool matters(const Json& control) {
  return control.at("served") == true || control.at("service") == "dns" ||
         control.at("service") == "https";
}

// Controls that go missing are repeated every two seconds, so a server that has just started needs
// a moment.
Json settled_nodes(Client& client) {
  for (const auto until = boot_clock() + 4s;; std::this_thread::sleep_for(250ms)) {
    auto nodes = client.get("/v1/nodes");
    const auto& controls = nodes.at("controls");
    const bool all_arrive =
        !controls.empty() && std::all_of(controls.begin(), controls.end(), [](const Json& one) {
          return !matters(one) || one.at("arriving").get<bool>();
        });
    if (all_arrive || boot_clock() > until) return nodes;
  }
}

Diagnosis examine_control(const Json& control) {
  const auto endpoint = control.get<Endpoint>();
  if (control.at("arriving") == true)
    return {"round trip", Status::ok, "a token arrived at " + endpoint.text()};
  const bool udp = endpoint.service == Service::dns || endpoint.service == Service::udp;
  return {
      "round trip", Status::failed, "no token arrived at " + endpoint.text(),
      endpoint.service == Service::resolver
          ? "Mend the delegation and port 53 first. A resolver may then shun us for some minutes."
      : control.at("served") == false
          ? "No node serves that address. Start one, or take it out of the zone's addresses."
          : fmt::format("Open {} port {} in every firewall on the way. Behind NAT, this host must "
                        "reach its own public address.",
                        udp ? "UDP" : "TCP", endpoint.port)};
}

Diagnosis examine_clock(const std::string& whose, double offset) {
  if (std::abs(offset) <= clock_tolerance_seconds)
    return {"clock", Status::ok, whose + " agrees with the database"};
  return {"clock", Status::failed,
          fmt::format("{} is {:.0f} s {} the database", whose, std::abs(offset),
                      offset > 0 ? "ahead of" : "behind"),
          "Turn on time synchronisation on both: timedatectl set-ntp true."};
}

Diagnosis examine_step(const Json& step) {
  const double seconds = step.at("seconds");
  return {
      "clock", Status::warning,
      fmt::format("the database's clock stepped {} by {:.1f} s at {}",
                  seconds < 0 ? "back" : "forward", std::abs(seconds), cell(step.at("at"))),
      "Runs that were open then are UNRESOLVED. Have its host steer the clock, and not set it."};
}

void examine_node(const Json& node, Diagnoses& all) {
  const auto name = "node " + cell(node.at("name"));
  const auto& state = node.at("state");
  if (state == "retired") return;
  if (state != "up") {
    const auto trouble = node.at("trouble").is_null() ? "" : ": " + cell(node.at("trouble"));
    all.push_back({"node", state == "silent" ? Status::failed : Status::warning,
                   name + " is " + cell(state) + trouble,
                   "Start it and read its log, or retire it with `canary node retire`."});
    return;
  }
  if (const auto& offset = node.at("clock_offset_seconds"); !offset.is_null())
    all.push_back(examine_clock(name, offset));
  if (const auto expiry = parse_time(cell(node.at("certificate_expires_at"))))
    all.push_back(examine_expiry("that of " + name, *expiry));
}

}  // namespace

Diagnosis examine_expiry(const std::string& whose, Time expiry) {
  const auto left = expiry - wall_clock();
  const auto date = format_time(expiry).substr(0, 10);
  if (left > std::chrono::days(14))
    return {"certificate", Status::ok, whose + " expires on " + date};
  return {"certificate", left > 0s ? Status::warning : Status::failed,
          whose + (left > 0s ? " expires on " : " expired on ") + date,
          "Renew it, and find out why that did not happen by itself; see docs/certificates.md."};
}

Diagnoses examine_fleet(Client& client) {
  const auto status = client.get("/v1/status");
  Diagnoses all{
      {"database", Status::ok,
       "the correlator reaches it, at schema version " + cell(status.at("schema_version"))},
      examine_clock("this host",
                    to_seconds(wall_clock() - parse_time(cell(status.at("time"))).value()))};
  for (const auto& step : status.value("clock_steps", Json::array()))
    all.push_back(examine_step(step));
  const auto fleet = settled_nodes(client);
  for (const auto& node : fleet.at("nodes")) examine_node(node, all);
  for (const auto& control : fleet.at("controls")) {
    if (matters(control)) all.push_back(examine_control(control));
  }
  if (fleet.at("controls").empty()) {
    all.push_back({"round trip", Status::failed, "no listener has announced a port",
                   "Start one; see docs/hosting.md."});
  }
  return all;
}

}  // namespace canary
