#include "common/model/plan/outside_controls.hpp"

#include <algorithm>

#include "common/base/json_fields.hpp"

namespace canary {
namespace {

std::vector<Attempt> control_attempts(const Check& check, const std::string& host) {
  if (covers_every_port(check)) return {control_sweep(check, host)};
  std::vector<Attempt> attempts;
  const auto service = check.endpoints.front().service;
  const bool udp = service == Service::dns || service == Service::udp;
  for (const auto& endpoint : check.endpoints) {
    const PortSweep sweep{host, endpoint.address, {endpoint.port, endpoint.port}};
    if (endpoint.service == service)
      attempts.push_back(udp ? Attempt(UdpSweep{sweep}) : TcpSweep{sweep});
    // A launcher may be able to reach a name server only through its resolver.
    if (service == Service::dns && endpoint.service == Service::resolver)
      attempts.emplace_back(ResolverQuery{host, "A"});
  }
  return attempts;
}

// Whether it is the first check to use a port that no required check uses.
bool has_port_of_its_own(const Plan& plan, const Check& check) {
  return !check.endpoints.empty() && std::ranges::none_of(plan.checks, [&](const Check& other) {
    return (other.required || &other < &check) && !other.endpoints.empty() &&
           other.endpoints.front().service == check.endpoints.front().service &&
           std::ranges::count(other.endpoints, check.endpoints.front()) > 0;
  });
}

OutsideView outside_view_of(const Check& check) {
  if (const auto* file = check.first<TargetFile>()) return {.address = file->path};
  const auto& target = *as_network_target(check.attempts.at(0));
  return {target.url, target.address, target.port};
}

}  // namespace

void OutsideControl::fields(JsonFields& json) { CANARY_MEMBERS(json, check, attempt); }

Attempt control_sweep(const Check& check, const std::string& host) {
  const auto* set = check.first<SocketSet>();
  if (set == nullptr) {
    auto attempt = check.attempts.at(0);
    as_sweep(attempt)->host = host;
    return attempt;
  }
  if (set->group == SocketGroup::ip_protocols) return IpPacket{{host, set->address}};
  const PortSweep sweep{host, set->address, {set->udp_port, set->udp_port}};
  return check.endpoints.front().service == Service::udp ? Attempt(UdpSweep{sweep})
                                                         : TcpSweep{sweep};
}

std::vector<OutsideControl> controls_for(const Plan& plan, const TokenOf& token_of) {
  std::vector<OutsideControl> controls;
  for (const auto& check : plan.checks) {
    const bool has_own = needs_outside_control(check)
                             ? &control_owner(plan, check) == &check
                             : !plan.allow_private && has_port_of_its_own(plan, check);
    if (!has_own) continue;
    for (auto& attempt : control_attempts(check, token_of(check.number) + "." + plan.zone))
      controls.push_back({check.id, std::move(attempt)});
  }
  return controls;
}

bool needs_outside_control(const Check& check) {
  return covers_every_port(check) || (check.required && !check.endpoints.empty());
}

const Check& control_owner(const Plan& plan, const Check& check) {
  if (covers_every_port(check)) return check;
  return *std::ranges::find_if(plan.checks, [&](const Check& other) {
    return other.required && !other.endpoints.empty() &&
           other.endpoints.front() == check.endpoints.front();
  });
}

SweepProtocol control_protocol_of(const Check& check) {
  return sweep_protocol_of(control_attempts(check, "").at(0)).value();
}

bool needs_outside_view(const Check& check) {
  // Of a range, the launcher needs to know only whether its name exists.
  if (const auto* range = check.first<TargetRange>()) return !Network::parse(range->address);
  return check.target == Expectation::deny || reference_of(check) != nullptr;
}

double outside_view_seconds(const Plan& plan) { return std::min(plan.timeout, 3.0); }

Plan plan_for_outside(const Plan& plan, const std::vector<OutsideControl>& controls) {
  Plan outside{.run = plan.run,
               .timeout = outside_view_seconds(plan),
               .packet_wait = plan.packet_wait,
               .is_outside = true};
  const auto add = [&](const std::string& id, const Attempt& attempt) {
    outside.checks.push_back({.id = id, .required = true, .attempts = {attempt}});
  };
  for (const auto& [check, attempt] : controls) add(check, attempt);
  for (const auto& check : plan.checks) {
    if (needs_outside_view(check)) add(check.id, outside_view_of(check));
  }
  return outside;
}

}  // namespace canary
