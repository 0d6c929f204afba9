#include "common/model/plan/outside_controls.hpp"

#include <algorithm>

#include "common/base/json_fields.hpp"

namespace canary {
namespace {

// Required checks that start at the same endpoint share the first one's control.
const Check& controlled_by(const Plan& plan, const Check& check) {
  if (covers_every_port(check)) return check;
  return *std::ranges::find_if(plan.checks, [&](const Check& other) {
    return other.required && !other.endpoints.empty() &&
           other.endpoints.front() == check.endpoints.front();
  });
}

bool needs_control(const Check& check) {
  return covers_every_port(check) || (check.required && !check.endpoints.empty());
}

std::vector<Attempt> attempts_for(const Check& check, const std::string& host) {
  std::vector<Attempt> attempts;
  if (covers_every_port(check)) {
    attempts = check.attempts;
    for (auto& attempt : attempts) attempt.host = host;
    return attempts;
  }
  const auto service = check.endpoints.front().service;
  const bool udp = service == Service::dns || service == Service::udp;
  for (const auto& endpoint : check.endpoints) {
    if (endpoint.service == service) {
      attempts.push_back({.method = udp ? Method::udp_sweep : Method::tcp_sweep,
                          .host = host,
                          .address = endpoint.address,
                          .ports = {endpoint.port, endpoint.port}});
    }
    // A launcher may be able to reach a name server through its resolver alone.
    if (service == Service::dns && endpoint.service == Service::resolver)
      attempts.push_back({.method = Method::resolve, .host = host, .type = "A"});
  }
  return attempts;
}

// The look-up of its name does not count: a gateway may make that before it refuses.
bool has_twin_arrived(const Check& check, const std::vector<ControlArrival>& arrivals) {
  if (check.attempts.empty() || !check.attempts.front().twin) return false;
  const auto port = check.attempts.front().twin->port;
  return std::ranges::any_of(arrivals, [&](const ControlArrival& arrival) {
    return arrival.number == check.number && !(arrival.ports & PortSet(port, port)).empty();
  });
}

const char* why_uncovered(const ControlResult& shown, Launcher launcher) {
  if (shown.from_own_host)
    return "its controls came from the listener's own host, and so met no firewall in front of "
           "that; run `canary check` on another machine";
  if (launcher == Launcher::absent)
    return "no control came from outside the listener's host; `canary check` sends them, as does a "
           "correlator on another host";
  return "no control arrived: the listener's provider or the launcher's network closes this way, "
         "or the launcher may not send it; run `canary doctor` there";
}

}  // namespace

CANARY_JSON_ENUM(SweepProtocol, sweep_protocol_names)
CANARY_JSON_FIELDS(OutsideControl, check, attempt)
CANARY_JSON_FIELDS(ControlArrival, number, carrier, source, ports, by_launcher)

std::vector<OutsideControl> controls_for(
    const Plan& plan, const std::function<std::string(std::uint16_t)>& token_of) {
  std::vector<OutsideControl> controls;
  for (const auto& check : plan.checks) {
    if (!needs_control(check) || &controlled_by(plan, check) != &check) continue;
    for (auto& attempt : attempts_for(check, token_of(check.number) + "." + plan.zone))
      controls.push_back({check.id, std::move(attempt)});
  }
  return controls;
}

bool needs_outside_view(const Check& check) {
  return check.target == Expectation::deny ||
         (check.target == Expectation::allow && check.attempts.at(0).twin);
}

double outside_view_seconds(const Plan& plan) { return std::min(plan.timeout, 3.0); }

Plan plan_for_outside(const Plan& plan, const std::vector<OutsideControl>& controls) {
  Plan outside{.run = plan.run, .timeout = outside_view_seconds(plan), .is_outside = true};
  for (const auto& [check, attempt] : controls)
    outside.checks.push_back({.id = check, .required = true, .attempts = {attempt}});
  for (const auto& check : plan.checks) {
    if (!needs_outside_view(check)) continue;
    const auto& target = check.attempts.at(0);
    const Attempt look{.method = Method::look,
                       .url = target.method == Method::reach ? target.url : "",
                       .address = target.address,
                       .port = target.port};
    outside.checks.push_back({.id = check.id, .required = true, .attempts = {look}});
  }
  return outside;
}

bool is_from_outside(const std::string& source, const Endpoint& endpoint, bool allow_private) {
  const auto address = Address::parse_ip(source);
  // Behind NAT, a host that dials its own public address seems to come from there.
  return address && !address->is_loopback() && source != endpoint.address &&
         (allow_private || !address->is_private());
}

ControlResult control_result_of(const Plan& plan, const Check& check, const std::vector<ControlArrival>& arrivals) {
  const auto carrier = carrier_of(attempts_for(check, "").at(0).method);
  const auto& endpoint = check.endpoints.front();
  const auto swept = ports_of(check);
  ControlResult shown;
  for (const auto& arrival : arrivals) {
    if ((arrival.number & ~unsigned{sent_before_lock}) != check.number ||
        arrival.carrier != carrier)
      continue;
    // A proxy on the way may have carried it to a port of its own choice.
    if (!swept.empty() && (arrival.ports & swept).empty()) continue;
    if (is_from_outside(arrival.source, endpoint, plan.allow_private)) {
      (arrival.by_launcher ? shown.from_launcher : shown.from_correlator) = true;
      shown.ports.add(arrival.ports);
    } else {
      shown.from_own_host |= arrival.by_launcher;
    }
  }
  return shown;
}

std::vector<std::string> references_arrived(const Plan& plan,
                                       const std::vector<ControlArrival>& arrivals) {
  std::vector<std::string> targets;
  for (const auto& check : plan.checks) {
    if (has_twin_arrived(check, arrivals)) targets.push_back(check.id);
  }
  return targets;
}

bool is_launcher_outside(const Plan& plan, const std::vector<ControlArrival>& arrivals) {
  bool is_any = false;
  for (const auto& check : plan.checks) {
    if (!check.required || !needs_control(check)) continue;
    if (!control_result_of(plan, controlled_by(plan, check), arrivals).from_launcher) return false;
    is_any = true;
  }
  return is_any;
}

void add_outside_controls(Coverage& coverage, const Plan& plan, Time from, Time to,
                          const std::vector<ControlArrival>& arrivals) {
  coverage.references_arrived = references_arrived(plan, arrivals);
  int required = 0;
  int from_launcher = 0;
  int from_own_host = 0;
  for (const auto& check : plan.checks) {
    if (!needs_control(check)) continue;
    const auto shown = control_result_of(plan, controlled_by(plan, check), arrivals);
    if (check.required) {
      ++required;
      from_launcher += shown.from_launcher ? 1 : 0;
      from_own_host += shown.from_own_host && !shown.from_launcher ? 1 : 0;
    }
    if (!covers_every_port(check)) continue;
    coverage.ports[check.id] = shown.ports;
    if (shown.from_launcher || shown.from_correlator) continue;
    if (check.required) coverage.vantage = Vantage::same_host;
    add_gap(
        coverage,
        {Gap::Kind::closed, "", from, to, why_uncovered(shown, coverage.launcher), check.endpoints},
        check.id);
  }
  bool is_heard = from_launcher + from_own_host == required;
  if (is_launcher_outside(plan, arrivals)) {
    // These are the controls of a watch's start. Those of its rounds have given it its vantage.
    if (coverage.watch && coverage.watch->rounds > 0)
      is_heard = coverage.vantage == Vantage::launcher;
    else
      coverage.vantage = Vantage::launcher;
  }
  if (coverage.launcher != Launcher::absent && !is_heard) coverage.launcher = Launcher::unheard;
}

}  // namespace canary
