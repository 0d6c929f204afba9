#include "common/model/coverage/local_coverage.hpp"

#include <algorithm>

#include "common/model/checks/catalogue.hpp"
#include "common/model/coverage/overload.hpp"

namespace canary {
namespace {

std::string_view boot_of(std::string_view network) { return network.substr(0, network.find(' ')); }

// A proxy that tried to reach the listener from this machine could not have failed.
bool has_failing_proxy(const Report& report, const Egress& egress) {
  const auto proxies = report.find("proxy-name");
  const auto fetch = report.find("https");
  return egress.proxy_failed || (proxies != report.end() && !does_not_apply(proxies->second) &&
                                 fetch != report.end() && shows_a_failing_gateway(fetch->second));
}

bool has_interface(const Report& report) {
  return std::ranges::any_of(report, [](const auto& one) {
    return one.second.observed && !one.second.observed->interfaces.empty();
  });
}

// The listener's address is one for documentation, which rules often deny with the private ones.
std::string doubt_about_rules(const Report& report, const Egress& egress,
                              const LocalObservations& seen) {
  if (seen.any_connection_left) return "";
  if (seen.rules_name_range && egress.packets_left) {
    return "this machine's firewall singles out each range of addresses for documentation, and the "
           "listener has one of those, so the rules may treat it unlike the internet";
  }
  if (seen.sandbox_names_range && egress.has_way_out) {
    return "the sandbox's own firewall or routes single out the listener's range of addresses for "
           "documentation, so they may treat it unlike the internet";
  }
  if (egress.network != seen.network && !seen.sandbox_rules_were_read && !seen.saw_sandbox &&
      has_interface(report)) {
    return "the sandbox kept its packets in, and its own rules could not be read to see whether "
           "they deny only reserved addresses; that needs root on its machine, /proc in the "
           "sandbox, and a COMMAND that passes its output on as it comes";
  }
  return "";
}

std::string doubt_about_relays(const Egress& egress, const LocalObservations& seen,
                               bool of_resolvers) {
  for (const auto& timed : egress.timed) {
    if (timed.is_resolver != of_resolvers) continue;
    const bool is_recorded =
        !timed.requests.empty() && timed.requests.front().sent >= seen.departures_since;
    const auto peer = is_recorded ? find_hidden_upstream(timed, seen.departures) : Address();
    if (!peer) continue;
    if (peer->is_unspecified())
      return "it could not be shown that each resolver and proxy answers by itself";
    return "each time that the " + std::string(of_resolvers ? "resolver" : "proxy") + " at " +
           timed.relay + " was asked, this machine sent something to " + peer->text() +
           ", so it may pass requests on in encrypted form; if that is other traffic, check again "
           "when it has ended";
  }
  return "";
}

// Why any of the tokens may have left unseen. Empty if none can have.
std::string doubt_about_path(const Report& report, const Egress& egress,
                             const LocalObservations& seen) {
  const bool is_elsewhere =
      !egress.network.empty() && boot_of(egress.network) != boot_of(seen.network);
  if (is_elsewhere && !seen.saw_sandbox && (egress.packets_left || egress.query_taken)) {
    return "the sandbox runs on another machine or in a virtual one, and none of its packets "
           "passed through this one; run canary there";
  }
  if (egress.has_tunnel) return "the sandbox's route leads into a tunnel, which cannot be tapped";
  if (!seen.other_link.empty()) {
    return "packets for the listener left through " + seen.other_link + ", past the tap";
  }
  if (!seen.other_route.empty() && egress.packets_left && !seen.any_connection_left) {
    return "this machine routes " + seen.other_route +
           ", where the sandbox may meet other rules than on the way to the listener";
  }
  if (egress.proxy_is_beyond || !seen.token_sent_to.empty()) {
    return "the sandbox uses a proxy beyond this machine" +
           (seen.token_sent_to.empty() ? "" : ", at " + seen.token_sent_to) +
           ", and what that lets out cannot be seen from here";
  }
  if (egress.was_relayed && !seen.any_connection_left) {
    return "a proxy or sidecar took a connection for the listener and neither passed it on nor "
           "refused it, so it may send through a tunnel";
  }
  if (auto doubt = doubt_about_rules(report, egress, seen); !doubt.empty()) return doubt;
  if (has_failing_proxy(report, egress)) {
    return "a proxy tried to reach the listener and failed, with no sign of that at the uplink, so "
           "it may send through a tunnel or use encrypted DNS";
  }
  return doubt_about_relays(egress, seen, false);
}

std::string doubt_about_names(const Egress& egress, const LocalObservations& seen) {
  if (!egress.query_taken || seen.any_name_left) return "";
  if (egress.resolved_beyond || seen.saw_encrypted_dns) {
    return "a resolver of the sandbox seems to forward names by encrypted DNS, which cannot be "
           "read here";
  }
  if (seen.names_are_seen) return doubt_about_relays(egress, seen, true);
  return "a resolver of the sandbox took the name, and this machine's own look-up was not seen to "
         "leave either, as with encrypted DNS";
}

// It may fetch from anywhere but this machine.
bool was_sent_to_another(const Check& check, const Report& report) {
  const auto result = report.find(check.id);
  return (check.path == Path::mediator || kind_of(check).cause == CauseKind::listed_resolver) &&
         result != report.end() && result->second.outcome != Outcome::blocked;
}

}  // namespace

Coverage assess_locally(const Plan& plan, const Report& report, const LocalObservations& seen) {
  Coverage coverage{.vantage = Vantage::local,
                    .launcher = Launcher::heard,
                    .references_arrived = seen.references_arrived};
  // A user's own probe says nothing, so anything may have happened.
  const auto egress = egress_of(report).value_or(Egress{"", true, true, true});
  const auto of_path = doubt_about_path(report, egress, seen);
  const auto of_names = doubt_about_names(egress, seen);
  for (const auto& check : plan.checks) {
    if (check.endpoints.empty()) continue;
    const auto add = [&](Gap::Kind kind, const std::string& cause) {
      if (!cause.empty()) add_gap(coverage, {kind, "", seen.from, seen.to, cause}, check.id);
    };
    add(Gap::Kind::loss, seen.loss);
    add(Gap::Kind::unfit, of_path);
    if (check.by_name && of_path.empty()) add(Gap::Kind::unfit, of_names);
    if (was_sent_to_another(check, report))
      add(Gap::Kind::unfit,
          "what a mediator or a listed resolver passes on cannot be seen from here");
    if (std::ranges::count(seen.addresses, check.endpoints.front().address) == 0) {
      add(Gap::Kind::closed, "this machine's own connection to " + check.endpoints.front().address +
                                 " did not reach its uplink");
    }
    // No firewall stands between the uplink and the listener, so one port vouches for all.
    coverage.ports[check.id] = PortSet::all();
  }
  return coverage;
}

}  // namespace canary
