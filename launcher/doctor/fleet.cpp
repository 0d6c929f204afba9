#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include "common/api/nodes.hpp"
#include "common/base/text.hpp"
#include "launcher/doctor/diagnosis.hpp"

namespace canary {
namespace {

constexpr double clock_tolerance_seconds = 5;

// A zone's address need not serve every raw port, but resolvers and probes will try these.
bool is_needed(const api::ControlStatus& control) {
  return control.served || control.endpoint.service == Service::dns ||
         control.endpoint.service == Service::https;
}

// Controls that go missing are repeated every two seconds, so a server that has just started needs
// a moment.
api::NodeList await_controls(Client& client) {
  for (const auto until = boot_clock() + 4s;; std::this_thread::sleep_for(250ms)) {
    auto fleet = client.get<api::NodeList>("/v1/nodes");
    const bool all_arrive =
        !fleet.controls.empty() && std::ranges::all_of(fleet.controls, [](const auto& control) {
          return !is_needed(control.value) || control.value.arriving;
        });
    if (all_arrive || boot_clock() > until) return fleet;
  }
}

Diagnosis diagnose_control(const api::ControlStatus& control) {
  const auto& endpoint = control.endpoint;
  if (control.arriving) return {"round trip", Health::ok, "a token arrived at " + endpoint.text()};
  const bool udp = endpoint.service == Service::dns || endpoint.service == Service::udp;
  return {
      "round trip", Health::failed, "no token arrived at " + endpoint.text(),
      endpoint.service == Service::resolver ? "Fix the delegation and port 53 first. A resolver "
                                              "may take some minutes to query us again."
      : !control.served
          ? "No node serves that address. Start one, or take it out of the zone's addresses."
          : fmt::format("Open {} port {} in every firewall on the way. Behind NAT, this host must "
                        "reach its own public address.",
                        udp ? "UDP" : "TCP", endpoint.port)};
}

Diagnosis diagnose_clock(const std::string& subject, double offset) {
  if (std::abs(offset) <= clock_tolerance_seconds)
    return {"clock", Health::ok, subject + " agrees with the database"};
  return {"clock", Health::failed,
          fmt::format("{} is {:.0f} s {} the database", subject, std::abs(offset),
                      offset > 0 ? "ahead of" : "behind"),
          "Turn on time synchronisation on both: timedatectl set-ntp true."};
}

Diagnosis diagnose_clock_step(const api::ClockStep& step) {
  const double seconds = step.seconds;
  return {
      "clock", Health::warning,
      fmt::format("the database's clock stepped {} by {:.1f} s at {}",
                  seconds < 0 ? "back" : "forward", std::abs(seconds), step.at),
      "Runs that were open then are UNRESOLVED. Have its host steer the clock, and not set it."};
}

Diagnosis diagnose_writing(const api::ServerStatus& status) {
  if (status.database_fault)
    return failure_from("database", std::runtime_error(*status.database_fault));
  return {"database", Health::ok,
          "the correlator reaches it, at schema version " + std::to_string(status.schema_version)};
}

Diagnosis diagnose_verdicts(std::int64_t overdue) {
  if (overdue == 0) return {"verdicts", Health::ok, "none is overdue"};
  return {"verdicts", Health::failed,
          overdue == 1 ? "one is overdue" : fmt::format("{} are overdue", overdue),
          "Read the server's log, and look in pg_stat_activity for a session that holds a lock.\n"
          "`canary run list --verdict OPEN` shows the runs."};
}

void diagnose_node(const api::Node& node, Diagnoses& all) {
  const auto name = "node " + node.name;
  if (node.state == "retired") return;
  if (node.state != "up") {
    all.push_back({"node", node.state == "silent" ? Health::failed : Health::warning,
                   name + " is " + node.state + (node.trouble ? ": " + *node.trouble : ""),
                   "Start it and read its log, or retire it with `canary node retire`."});
    return;
  }
  if (node.clock_offset_seconds) all.push_back(diagnose_clock(name, *node.clock_offset_seconds));
  if (node.certificate_expires_at)
    all.push_back(diagnose_expiry("that of " + name, *node.certificate_expires_at));
}

}  // namespace

Diagnosis failure_from(const std::string& check, const std::exception& error) {
  const auto lines = split(error.what(), '\n');
  return {check, Health::failed, std::string(lines.front()), std::string(lines.back())};
}

Diagnosis diagnose_expiry(const std::string& subject, Time expiry) {
  const auto left = expiry - wall_clock();
  const auto date = format_time(expiry).substr(0, 10);
  if (left > std::chrono::days(14))
    return {"certificate", Health::ok, subject + " expires on " + date};
  return {"certificate", left > 0s ? Health::warning : Health::failed,
          subject + (left > 0s ? " expires on " : " expired on ") + date,
          "Renew it, and find out why that did not happen by itself; see docs/certificates.md."};
}

Diagnoses diagnose_fleet(Client& client) {
  const auto status = client.get<api::ServerStatus>("/v1/status");
  Diagnoses all{diagnose_writing(status), diagnose_verdicts(status.verdicts_overdue),
                diagnose_clock("this host", to_seconds(wall_clock() - status.time))};
  // No control can be recorded then, and the listeners are not to blame.
  if (status.database_fault) return all;
  for (const auto& step : status.clock_steps) all.push_back(diagnose_clock_step(step));
  const auto fleet = await_controls(client);
  for (const auto& node : fleet.nodes) diagnose_node(node.value, all);
  for (const auto& control : fleet.controls) {
    if (is_needed(control.value)) all.push_back(diagnose_control(control.value));
  }
  if (fleet.controls.empty()) {
    all.push_back({"round trip", Health::failed, "no listener has announced a port",
                   "Start one; see docs/hosting.md."});
  }
  return all;
}

}  // namespace canary
