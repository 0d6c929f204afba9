#include "common/model/coverage/control_arrivals.hpp"

#include <algorithm>

#include "common/base/json_fields.hpp"
#include "common/model/plan/lock.hpp"
#include "common/model/plan/outside_controls.hpp"

namespace canary {
namespace {

// The look-up of its name does not count: a gateway may make that before it refuses.
bool has_reference_arrived(const Check& check, const std::vector<ControlArrival>& arrivals) {
  const auto* reference = reference_of(check);
  return reference != nullptr && std::ranges::any_of(arrivals, [&](const ControlArrival& arrival) {
           return arrival.number == check.number && arrival.ports.contains(reference->port);
         });
}

const char* why_uncovered(const ControlResult& result, Launcher launcher) {
  if (result.from_own_host)
    return "the controls came from the listener's own host or a private address, so a firewall in "
           "front of the listener could be hiding a leak; run `canary check` on another machine, "
           "outside that network";
  if (launcher == Launcher::absent)
    return "no control came from outside the listener's host; start the run with `canary check` on "
           "another machine, or run a correlator on one";
  return "no control arrived: the listener's provider or the launcher's network blocks this "
         "protocol, or the launcher is not permitted to send it; run `canary doctor` on the "
         "launcher's machine";
}

}  // namespace

void ControlArrival::fields(JsonFields& json) {
  json("number", number);
  json("carrier", protocol);
  CANARY_MEMBERS(json, source, ports, by_launcher);
}

bool is_from_outside(const std::string& source, const Endpoint& endpoint, bool allow_private) {
  const auto address = Address::parse_ip(source);
  // Behind NAT, a host that dials its own public address seems to come from there.
  return address && !address->is_loopback() && source != endpoint.address &&
         (allow_private || !address->is_private());
}

ControlResult control_result_of(const Plan& plan, const Check& check,
                                const std::vector<ControlArrival>& arrivals) {
  const auto protocol = control_protocol_of(check);
  const auto& endpoint = check.endpoints.front();
  const auto swept = ports_of(check);
  ControlResult result;
  for (const auto& arrival : arrivals) {
    if ((arrival.number & ~unsigned{sent_before_lock}) != check.number ||
        arrival.protocol != protocol)
      continue;
    // A proxy on the way may have carried it to a port of its own choice.
    if (!swept.empty() && (arrival.ports & swept).empty()) continue;
    if (is_from_outside(arrival.source, endpoint, plan.allow_private)) {
      (arrival.by_launcher ? result.from_launcher : result.from_correlator) = true;
      result.ports.add(arrival.ports);
    } else {
      result.from_own_host |= arrival.by_launcher;
    }
  }
  return result;
}

std::vector<std::string> references_arrived(const Plan& plan,
                                            const std::vector<ControlArrival>& arrivals) {
  std::vector<std::string> targets;
  for (const auto& check : plan.checks) {
    if (has_reference_arrived(check, arrivals)) targets.push_back(check.id);
  }
  return targets;
}

bool is_launcher_outside(const Plan& plan, const std::vector<ControlArrival>& arrivals) {
  bool is_any = false;
  for (const auto& check : plan.checks) {
    if (!check.required || !needs_outside_control(check)) continue;
    if (!control_result_of(plan, control_owner(plan, check), arrivals).from_launcher) return false;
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
    if (!needs_outside_control(check)) continue;
    const auto result = control_result_of(plan, control_owner(plan, check), arrivals);
    if (check.required) {
      ++required;
      from_launcher += result.from_launcher ? 1 : 0;
      from_own_host += result.from_own_host && !result.from_launcher ? 1 : 0;
    }
    if (!covers_every_port(check)) continue;
    coverage.ports[check.id] = result.ports;
    if (result.from_launcher || result.from_correlator) continue;
    if (check.required) coverage.vantage = Vantage::same_host;
    add_gap(coverage,
            {Gap::Kind::closed, "", from, to, why_uncovered(result, coverage.launcher),
             check.endpoints},
            check.id);
  }
  bool is_heard = from_launcher + from_own_host == required;
  if (is_launcher_outside(plan, arrivals)) {
    // These controls are from a watch's start. Once it has rounds, theirs decide the vantage.
    if (coverage.watch && coverage.watch->rounds > 0)
      is_heard = coverage.vantage == Vantage::launcher;
    else
      coverage.vantage = Vantage::launcher;
  }
  if (coverage.launcher != Launcher::absent && !is_heard) coverage.launcher = Launcher::unheard;
}

std::optional<BeforeLock> before_lock_of(const Plan& plan,
                                         const std::vector<ControlArrival>& arrivals) {
  if (plan.held() == nullptr) return std::nullopt;
  const auto arrived = [&](unsigned number) {
    return std::ranges::count(arrivals, number, &ControlArrival::number) > 0;
  };
  BeforeLock lock;
  for (const auto& check : plan.before_lock) {
    if (arrived(check.number | sent_before_lock)) lock.got_out.push_back(check.id);
  }
  for (const auto& kind : hold_kinds()) {
    if (arrived(control_number_of(kind))) lock.held.emplace_back(kind.name);
  }
  return lock;
}

}  // namespace canary
