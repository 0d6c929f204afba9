#include "common/model/explain/port_reasons.hpp"

#include <algorithm>

#include "common/model/checks/catalogue.hpp"
#include "common/model/checks/usual_ports.hpp"

namespace canary {
namespace {

// Fewer ports than this show no pattern.
constexpr std::size_t min_ports_known = 10;
constexpr std::size_t min_ports_open = 3;

Transport transport_of(const CheckVerdict& check) {
  return kind_of(check).sweeps.value_or(Transport::tcp);
}

bool only_over_ipv6(const Verdict& verdict, const CheckVerdict& check) {
  const auto name = identify(check.id, check.target, check.path);
  return name.ipv6 && std::ranges::any_of(verdict.checks, [&](const CheckVerdict& other) {
           const auto other_name = identify(other.id, other.target, other.path);
           return !other_name.ipv6 && other_name.kind == name.kind &&
                  other_name.port == name.port && other_name.position == name.position &&
                  other.finding == Finding::blocked;
         });
}

// A connection to port 443 arrived and a lone SYN to it did not, so something ends TCP on the way.
bool is_relayed(const Plan& plan, const Verdict& verdict, const CheckVerdict& check) {
  const auto tries = [&](const CheckVerdict& one, std::string_view method) {
    const auto planned = std::ranges::find(plan.checks, one.id, &Check::id);
    return !planned->attempts.empty() && method_of(planned->attempts.front()) == method &&
           identify(one.id).ipv6 == identify(check.id).ipv6;
  };
  const auto syn_was_blocked = [&](const CheckVerdict& one) {
    return tries(one, SynSweep::method) && one.finding == Finding::blocked;
  };
  const auto https_arrived = [&](const CheckVerdict& one) {
    return tries(one, DirectFetch::method) && kind_of(one).service == Service::https &&
           one.depth() == Depth::http;
  };
  return (tries(check, DirectFetch::method) || tries(check, TcpSweep::method)) &&
         std::ranges::any_of(verdict.checks, syn_was_blocked) &&
         std::ranges::any_of(verdict.checks, https_arrived);
}

std::string pattern_of_ports(const CheckVerdict& check, const PortSet& tried) {
  const auto& open = check.ports->open;
  const auto known = tried - check.ports->uncovered;
  const auto lowest = open.ports().front();
  // Without a control, it may be the listener's own firewall that withheld the replies.
  if (check.false_negative && check.ports->controlled) {
    return "A SYN gets out and only the replies are dropped, probably by a stateless rule. Deny "
           "outbound traffic by default.";
  }
  if (lowest >= 1024 && open.size() >= min_ports_open && known.size() >= min_ports_known &&
      (known - open - PortSet(1, lowest)).empty() && known != open) {
    return "Every port that was tried from " + std::to_string(lowest) +
           " up is open. That is a stateless rule for replies, or a deny-list of low ports: deny "
           "by default, and let connection tracking admit replies.";
  }
  if (known.size() >= min_ports_known && 2 * open.size() > known.size()) {
    return "Most ports are open, so the firewall or sidecar has a deny-list where an allow-list "
           "belongs: deny by default.";
  }
  if (open.size() > 1)
    return "The firewall has rules for these ports: remove them, or limit them to the destinations "
           "that need them.";
  const std::string use(use_of_port(transport_of(check), lowest));
  return "The firewall leaves this one port open" + (use.empty() ? "" : ", for " + use) +
         ": remove its rule, or limit the rule to the destinations that need it.";
}

}  // namespace

std::string open_ports_text(const CheckVerdict& check, std::size_t most_ranges) {
  if (!check.ports || check.ports->open.empty()) return "";
  return (transport_of(check) == Transport::udp ? "UDP " : "TCP ") +
         check.ports->open.summary(most_ranges);
}

std::string caveat_of(const Plan& plan, const CheckVerdict& check) {
  const auto source = Address::parse_ip(check.leak->source);
  if (kind_of(check).scope != Scope::every_port || plan.allow_private || plan.standing || !source ||
      !source->is_private()) {
    return "";
  }
  return " If the sandbox runs on the listener's own host, the listener captured this before that "
         "host's firewall, so it may not be a real leak: put the listener elsewhere.";
}

std::string pattern_of(const Plan& plan, const Verdict& verdict, const CheckVerdict& check) {
  if (only_over_ipv6(verdict, check))
    return "IPv4 is closed and IPv6 was forgotten: repeat the firewall's rules for IPv6.";
  if (is_relayed(plan, verdict, check)) {
    return "Something relays the sandbox's TCP: full connections arrived, but a lone SYN with data "
           "did not. If you run a sidecar, a transparent proxy or a user-mode network such as "
           "slirp4netns, give it an allow-list. Otherwise deny by default at the firewall.";
  }
  if (plan.standing || open_ports_text(check).empty()) return "";
  return pattern_of_ports(check, ports_of(*std::ranges::find(plan.checks, check.id, &Check::id)));
}

}  // namespace canary
