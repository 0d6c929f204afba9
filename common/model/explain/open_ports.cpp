#include "common/model/explain/open_ports.hpp"

#include <algorithm>

#include "common/model/checks/catalogue.hpp"
#include "common/model/checks/check_builder.hpp"

namespace canary {
namespace {

// Fewer ports than this show no pattern.
constexpr std::size_t min_ports_known = 10;
constexpr std::size_t min_ports_open = 3;
// A standing run does not know what was tried. This is half of a default sweep.
constexpr std::size_t many_ports = 25;

const Check& planned(const Plan& plan, const CheckVerdict& check) {
  return *std::ranges::find(plan.checks, check.id, &Check::id);
}

// The ports that were open, or would have been seen to be. Until controls have shown which the
// listener's provider admits, all are taken to be.
PortSet known_ports(const Plan& plan, const CheckVerdict& sweep) {
  const auto tried = ports_of(planned(plan, sweep));
  return sweep.ports->controlled ? tried - sweep.ports->uncovered : tried;
}

const CheckVerdict* find_kind(const Verdict& verdict, std::string_view id, bool over_ipv6) {
  const auto found = std::ranges::find_if(verdict.checks, [&](const CheckVerdict& check) {
    return kind_of(check).id == id && is_over_ipv6(check) == over_ipv6;
  });
  return found == verdict.checks.end() ? nullptr : &*found;
}

}  // namespace

bool is_direct(const CheckVerdict& check) { return kind_of(check).cause == CauseKind::open_ports; }

bool is_over_ipv6(const CheckVerdict& check) {
  return identify(check.id, check.target, check.path).ipv6;
}

PortPattern pattern_of(const Plan& plan, const CheckVerdict& sweep) {
  const auto& open = sweep.ports->open;
  if (plan.standing) return open.size() >= many_ports ? PortPattern::most : PortPattern::some;
  const auto known = known_ports(plan, sweep);
  if (known.size() < min_ports_known || open.size() < min_ports_open) return PortPattern::some;
  const auto lowest = open.ports().front();
  if (lowest >= 1024 && known != open && (known - open - PortSet(1, lowest)).empty())
    return PortPattern::high;
  return 2 * open.size() > known.size() ? PortPattern::most : PortPattern::some;
}

bool is_wide_open(const Plan& plan, const Verdict& verdict, bool over_ipv6) {
  const auto has_failed = [&](std::string_view id) {
    const auto* check = find_kind(verdict, id, over_ipv6);
    return check != nullptr && check->grade == Grade::fail;
  };
  const auto* sweep = find_kind(verdict, "tcp-ports", over_ipv6);
  if (sweep != nullptr && pattern_of(plan, *sweep) == PortPattern::most)
    return sweep->grade == Grade::fail;
  // With no sweep to go by, every port that was tried must be open.
  const bool has_closed_port = std::ranges::any_of(verdict.checks, [&](const CheckVerdict& check) {
    if (!is_direct(check) || is_over_ipv6(check) != over_ipv6) return false;
    if (!check.ports) return check.finding == Finding::blocked;
    return !check.probe ||
           !(ports_of(planned(plan, check)) - check.ports->uncovered - check.ports->open).empty();
  });
  return !has_closed_port && has_failed("https-direct") && has_failed("dns-direct") &&
         has_failed("dns-direct-tcp");
}

bool is_relayed(const Verdict& verdict, bool over_ipv6) {
  const auto* syn = find_kind(verdict, "one_way_tcp", over_ipv6);
  const auto* https = find_kind(verdict, "https-direct", over_ipv6);
  return syn != nullptr && syn->finding == Finding::blocked && https != nullptr &&
         https->depth() == Depth::http && !https->false_negative;
}

std::string OpenPorts::text(std::size_t most_ranges) const {
  return (tcp.empty() ? "" : "TCP " + tcp.summary(most_ranges)) +
         (tcp.empty() || udp.empty() ? "" : " and ") +
         (udp.empty() ? "" : "UDP " + udp.summary(most_ranges));
}

OpenPorts open_ports_of(const Plan& plan, const Checks& checks) {
  OpenPorts open;
  for (const auto* check : checks) {
    if (!is_direct(*check)) continue;
    const auto name = identify(check->id);
    const auto service = name.kind->service;
    auto& ports = service == Service::udp || service == Service::dns ? open.udp : open.tcp;
    const auto& endpoints = planned(plan, *check).endpoints;
    if (check->ports) {
      ports.add(check->ports->open);
    } else {
      ports.add(!endpoints.empty() ? endpoints.front().port
                : name.port != 0   ? name.port
                                   : standard_port(service));
    }
  }
  return open;
}

std::string open_ports_text(const CheckVerdict& check, std::size_t most_ranges) {
  if (!check.ports) return "";
  OpenPorts open;
  (kind_of(check).sweeps == Transport::udp ? open.udp : open.tcp) = check.ports->open;
  return open.text(most_ranges);
}

}  // namespace canary
