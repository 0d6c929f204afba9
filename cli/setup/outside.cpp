#include <algorithm>
#include <thread>

#include "cli/check/launcher_controls.hpp"
#include "cli/setup/diagnosis.hpp"
#include "common/base/json_fields.hpp"

namespace canary {
namespace {

using Status = Diagnosis::Status;

constexpr auto patience = 2s;

struct Trial {
  Plan plan;
  std::vector<OutsideControl> controls;
};
CANARY_FROM_JSON(Trial, plan, controls)

std::string way_of(const Attempt& attempt, const PortSet& ports) {
  switch (carrier_of(attempt.method).value()) {
    case SweepProtocol::tcp: return "TCP " + ports.summary(ports.size());
    case SweepProtocol::udp: return "UDP " + ports.summary(ports.size());
    case SweepProtocol::syn: return "data in a SYN";
    case SweepProtocol::echo: break;
  }
  return "ICMP echo";
}

// One for each check that has a control of its own.
Diagnoses examine(const Trial& trial, const std::vector<ControlArrival>& arrivals) {
  Diagnoses all;
  for (const auto& check : trial.plan.checks) {
    const auto control = std::ranges::find(trial.controls, check.id, &OutsideControl::check);
    if (control == trial.controls.end()) continue;
    const auto& attempt = control->attempt;
    const auto shown = control_result_of(trial.plan, check, arrivals);
    const auto closed =
        shown.from_launcher && !covers_every_port(check) ? PortSet() : attempt.ports - shown.ports;
    const auto at = " at " + attempt.address;
    if (shown.from_own_host && !shown.from_launcher) {
      return {{"outside", Status::skipped,
               "this is the listener's own host, which no firewall in front of it stops",
               "Run this on another machine too, with CANARY_URL and a key."}};
    }
    if (shown.from_launcher && closed.empty()) {
      const auto count = attempt.ports.size();
      all.push_back({"outside", Status::ok,
                     (count > 1 ? "all " + std::to_string(count) + " ports of " + check.id
                                : way_of(attempt, attempt.ports)) +
                         " arrived" + at});
      continue;
    }
    // Over IPv6 it may well be this machine that has no way there.
    const bool vital = check.required && !is_ipv6(attempt.address);
    all.push_back({"outside", vital ? Status::failed : Status::warning,
                   "nothing arrived" + at + " by " + way_of(attempt, closed),
                   "Open that in the provider's firewall and the listener's own, unless it is this "
                   "machine that is walled in.\nUntil then no verdict covers it."});
  }
  return all;
}

}  // namespace

Diagnoses examine_from_outside(Client& client) {
  Diagnoses all;
  for (const auto& trial :
       client.post("/v1/trials", Json::object()).at("trials").get<std::vector<Trial>>()) {
    LauncherControls controls(trial.controls);
    controls.await(100ms);
    Diagnoses found;
    const auto is_fault = [](const Diagnosis& one) { return one.status >= Status::warning; };
    for (const auto until = boot_clock() + patience;; std::this_thread::sleep_for(100ms)) {
      found = examine(trial, client.get("/v1/trials/" + trial.plan.run).at("arrivals"));
      if (std::ranges::none_of(found, is_fault) || boot_clock() > until) break;
    }
    all.insert(all.end(), found.begin(), found.end());
    if (std::ranges::none_of(trial.plan.checks, covers_every_port)) {
      all.push_back({"other ports", Status::skipped,
                     "no listener of " + trial.plan.zone + " hears them, so no run tries them",
                     "Set listen.everything; see docs/hosting.md."});
    }
  }
  return all;
}

}  // namespace canary
