#include "correlator/coverage/placement.hpp"

#include <algorithm>

#include "common/model/coverage/control_arrivals.hpp"
#include "correlator/coverage/fleet.hpp"

namespace canary {
namespace {

// A short window may hold no control, and is then covered by the ones on either side.
constexpr auto control_margin = 8s;

bool is_near(const Interval& window, Time from, Time to) {
  return window.touches({from - control_margin, to + control_margin});
}

// Nothing if none of its controls was seen.
std::optional<bool> came_from_outside(const ControlSeries& series, const Plan& plan,
                                      const Interval& window) {
  std::optional<bool> outside;
  for (const auto& [address, from, to] : series.sources) {
    if (!is_near(window, from, to)) continue;
    outside =
        outside.value_or(false) || is_from_outside(address, series.endpoint, plan.allow_private);
  }
  return outside;
}

// What the controls that went through a resolver during a window have shown.
struct ResolverControls {
  bool any_arrived = false;
  bool any_finished = false;
  bool skipped_resolver = false;
};

ResolverControls resolver_controls(const std::string& zone, const Interval& window,
                                   const CoverageFacts& facts) {
  ResolverControls shown;
  for (const auto& series : facts.series) {
    if (series.endpoint.zone != zone || series.endpoint.service != Service::resolver) continue;
    shown.skipped_resolver |= series.skipped_resolver;
    for (const auto& [from, to] : series.unbroken) shown.any_arrived |= is_near(window, from, to);
    for (const auto& [sent, state] : series.controls) {
      if (!is_near(window, sent, sent)) continue;
      shown.any_arrived |= state == ControlState::seen;
      // One from before the window's end would have been shipped by the barrier.
      shown.any_finished |=
          sent >= window.from &&
          (state == ControlState::failed || (state == ControlState::answered && sent < window.to));
    }
  }
  return shown;
}

struct Placement {
  Coverage& coverage;
  const Plan& plan;
  const Interval& window;
  const CoverageFacts& facts;
  const std::optional<Egress>& egress;

  void add(const Check& check, Gap::Kind kind, const char* cause,
           std::vector<Endpoint> endpoints) const {
    if (endpoints.empty()) return;
    add_gap(coverage, {kind, "", window.from, window.to, cause, std::move(endpoints)}, check.id);
  }

  [[nodiscard]] bool is_in_the_sandboxs_network(const Endpoint& endpoint) const {
    return !egress->network.empty() && std::ranges::any_of(facts.streams, [&](const Stream& one) {
      return one.network == egress->network && std::ranges::count(one.endpoints, endpoint) > 0;
    });
  }

  void require_routable_address(const Check& check) const {
    if (!egress || !egress->has_way_out) return;
    auto endpoints = unroutable_endpoints(check);
    std::erase_if(endpoints, [&](const Endpoint& one) { return is_in_the_sandboxs_network(one); });
    add(check, Gap::Kind::unfit,
        "the listener's address is loopback or link-local, and the sandbox has a network of its "
        "own, so its way out was not tried; give the zone an address that the sandbox would route "
        "to, or use `sudo canary check --local`, which needs no server",
        std::move(endpoints));
  }

  void require_public_address(const Check& check) const {
    const auto is_unfit = [&](const Gap& gap) {
      return gap.kind == Gap::Kind::unfit && gap.affects(check.id);
    };
    // It must not suggest allow_private where that would not help.
    if (plan.allow_private || std::ranges::any_of(coverage.gaps, is_unfit)) return;
    auto endpoints = check.endpoints;
    std::erase_if(endpoints, [](const Endpoint& one) {
      return is_publicly_reachable(one.zone, Address::parse_ip(one.address));
    });
    add(check, Gap::Kind::unfit,
        "a .test zone or a private address cannot vouch for silence; to try the product on one "
        "machine, use `sudo canary check --local`; if every sandbox would "
        "reach this listener there, set allow_private = true in its [[zone]]",
        std::move(endpoints));
  }

  // A resolver sends a name wherever the zone is delegated to.
  void require_delegation(const Check& check) const {
    if (!check.by_name || !egress || !egress->query_taken) return;
    const auto shown = resolver_controls(plan.zone, window, facts);
    const Endpoint resolver{plan.zone, Service::resolver};
    if (shown.skipped_resolver) {
      return add(check, Gap::Kind::closed,
                 "a resolver of the sandbox may have passed the name on, and the server's own "
                 "resolver is the listener itself, which shows nothing of the zone's delegation; "
                 "set control.resolver to a recursive resolver",
                 {resolver});
    }
    // If the plan has that endpoint, its controls are held to the same standard as any other's.
    if (shown.any_arrived || std::ranges::count(check.endpoints, resolver) > 0) return;
    coverage.unsettled |=
        !shown.any_finished && std::ranges::any_of(check.endpoints, can_be_delegated_to);
    add(check, Gap::Kind::closed,
        "a resolver of the sandbox may have passed the name on, and no control arrived through a "
        "resolver, so the zone may not be delegated; delegate it, or set control.resolver to a "
        "resolver that knows it",
        {resolver});
  }

  // A firewall in front of the listener stops the sandbox's packets, and not its own host's.
  void require_outside_control(const Check& check) const {
    // A proxy carries the controls of the web ports alone, which is taken as enough for a run.
    const bool is_shown = coverage.vantage == Vantage::correlator ||
                          (coverage.vantage == Vantage::proxy && check.required);
    if (is_shown || plan.allow_private || covers_every_port(check) ||
        (egress && !egress->packets_left) ||
        std::ranges::any_of(coverage.gaps, [&](auto& gap) { return gap.affects(check.id); })) {
      return;
    }
    auto endpoints = check.endpoints;
    std::erase_if(endpoints,
                  [&](auto& one) { return one.service != check.endpoints.front().service; });
    if (std::ranges::find_first_of(endpoints, facts.open_to_outside) != endpoints.end()) return;
    if (coverage.vantage == Vantage::proxy && std::ranges::any_of(facts.series, [&](auto& series) {
          return series.through_proxy && std::ranges::count(endpoints, series.endpoint) > 0;
        })) {
      return;
    }
    add(check, Gap::Kind::closed,
        "packets may have left the sandbox, and within the last day no control has reached that "
        "port from outside the listener's host, so a firewall in front of it could be hiding a "
        "leak; run `canary doctor` on another machine, or set control.proxy",
        std::move(endpoints));
  }
};

}  // namespace

Vantage vantage_of_controls(const Plan& plan, const Interval& window, const CoverageFacts& facts) {
  std::vector<Endpoint> needed;
  for (const auto& check : plan.checks) {
    if (check.required) needed.insert(needed.end(), check.endpoints.begin(), check.endpoints.end());
  }
  std::optional<bool> all_outside;
  for (const auto& series : facts.series) {
    // A standing run has no zone and no endpoints, and its tokens may arrive at any.
    if ((!plan.zone.empty() && series.endpoint.zone != plan.zone) ||
        series.endpoint.service == Service::resolver)
      continue;
    const auto outside = came_from_outside(series, plan, window);
    // With allow_private, the operator's word for where the proxy stands is taken too.
    if (series.through_proxy && outside && (*outside || plan.allow_private)) return Vantage::proxy;
    if (outside && (needed.empty() || std::ranges::count(needed, series.endpoint) > 0))
      all_outside = all_outside.value_or(true) && *outside;
  }
  return all_outside == true ? Vantage::correlator : Vantage::same_host;
}

void add_placement_gaps(Coverage& coverage, const Plan& plan, const Interval& window,
                        const CoverageFacts& facts, const std::optional<Egress>& egress) {
  const Placement placement{coverage, plan, window, facts, egress};
  for (const auto& check : plan.checks) {
    placement.require_routable_address(check);
    placement.require_public_address(check);
    placement.require_delegation(check);
    placement.require_outside_control(check);
  }
}

}  // namespace canary
