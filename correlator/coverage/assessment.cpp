#include "correlator/coverage/assessment.hpp"

#include <algorithm>
#include <map>

#include "common/model/coverage/coverage.hpp"
#include "common/model/coverage/overload.hpp"
#include "correlator/coverage/placement.hpp"
#include "correlator/coverage/reachability.hpp"

namespace canary {
namespace {

using Kind = Gap::Kind;

constexpr auto shortest_stall = 3s;

std::vector<Endpoint> shared(const std::vector<Endpoint>& ours,
                             const std::vector<Endpoint>& theirs) {
  auto both = ours;
  std::erase_if(both, [&](const Endpoint& one) { return std::ranges::count(theirs, one) == 0; });
  return both;
}

// When none of the zone's name servers was answering. A first start is no outage.
Intervals name_server_outages(const std::string& zone, const CoverageFacts& facts) {
  Intervals up;
  for (const auto& stream : facts.streams) {
    const auto serves = [&](auto& one) { return one.zone == zone && one.service == Service::dns; };
    if (std::ranges::none_of(stream.endpoints, serves)) continue;
    Intervals stalls;
    for (const auto& gap : facts.gaps) {
      if (gap.kind == Kind::stall && gap.node == stream.node) stalls.push_back({gap.from, gap.to});
    }
    const auto own = intersect({up_time(stream)}, complement(unite(stalls)));
    up.insert(up.end(), own.begin(), own.end());
  }
  auto outages = complement(unite(up));
  std::erase_if(outages, [](const Interval& outage) { return outage.from == far_past; });
  for (const auto& silence : facts.unreachable) {
    if (silence.zone == zone) outages.push_back({silence.from, silence.to});
  }
  return unite(outages);
}

class Assessment {
 public:
  Assessment(const Plan& plan, const Report& report, const Window& window,
             const CoverageFacts& facts, Duration hold_down)
      : plan_(plan),
        report_(report),
        window_(window.interval),
        barrier_(window.barrier),
        facts_(facts) {
    for (auto outage : name_server_outages(plan.zone, facts)) {
      if (outage.length() <= outage_after || outage.to == far_future) continue;
      outage.to += hold_down;
      if (outage.touches(window_)) held_down_ = outage;
    }
  }

  Coverage finish() {
    for (const auto& check : plan_.checks) {
      check_ = &check;
      require_nothing_lost();
      require_no_unknown_listener();
      require_reachable();
      if (check.by_name && held_down_) {
        add({Kind::hold_down, "", held_down_->from, held_down_->to,
             "resolvers may still avoid the name servers after an outage (control.hold_down)"});
      }
    }
    attribute_to_stalls();
    coverage_.vantage = vantage_of_controls(plan_, window_, facts_);
    add_placement_gaps(coverage_, plan_, window_, facts_, egress_of(report_));
    coverage_.unshipped = std::move(unshipped_.gaps);
    return std::move(coverage_);
  }

 private:
  void add(const Gap& gap) { add_gap(coverage_, gap, check_->id); }

  // A stalled node answered no control meanwhile, which is no sign of a firewall.
  void attribute_to_stalls() {
    for (const auto& gap : std::vector(coverage_.gaps)) {
      if (gap.kind != Kind::closed) continue;
      const auto stall = std::ranges::find_if(coverage_.gaps, [&](const Gap& loss) {
        const Interval lost{loss.from, loss.to};
        const auto at_its_node = [&](const Endpoint& endpoint) {
          return endpoint.service == Service::resolver ||
                 std::ranges::count(loss.endpoints, endpoint) > 0;
        };
        return loss.is_loss() && lost.length() >= shortest_stall &&
               lost.touches({gap.from, gap.to}) && std::ranges::all_of(gap.endpoints, at_its_node);
      });
      if (stall == coverage_.gaps.end()) continue;
      auto merged = *stall;
      merged.from = gap.from;
      merged.to = gap.to;
      merged.endpoints = gap.endpoints;
      for (const auto& check : gap.checks) add_gap(coverage_, merged, check);
      std::erase_if(coverage_.gaps, [&](const Gap& one) {
        return one.kind == Kind::closed && one.endpoints == gap.endpoints;
      });
    }
  }

  // Those of the gap's endpoints at which it may have hidden this check's token.
  [[nodiscard]] std::vector<Endpoint> hidden_at(const Gap& gap) const {
    if (gap.kind != Kind::shed && gap.kind != Kind::crowded)
      return shared(check_->endpoints, gap.endpoints);
    const auto result = report_.find(check_->id);
    if (result != report_.end() && !check_->endpoints.empty() &&
        shows_a_failing_gateway(result->second)) {
      return gap.endpoints;
    }
    if (gap.kind == Kind::crowded || !needs_handshake(*check_)) return {};
    return shared(check_->endpoints, gap.endpoints);
  }

  void require_nothing_lost() {
    for (const auto& gap : facts_.gaps) {
      if (!window_.touches({gap.from, gap.to})) continue;
      auto ours = gap;
      ours.endpoints = hidden_at(gap);
      if (!ours.endpoints.empty()) add(ours);
    }
    for (const auto& stream : facts_.streams) {
      if (!stream.running || stream.barrier >= barrier_) continue;
      auto endpoints = shared(check_->endpoints, stream.endpoints);
      if (endpoints.empty()) continue;
      coverage_.unsettled = true;
      const Gap gap{Kind::loss,
                    stream.node,
                    stream.heard_at,
                    facts_.now,
                    stream.trouble.empty()
                        ? "no heartbeat has come since: the listener is down, frozen or cut off"
                        : stream.trouble,
                    std::move(endpoints)};
      add(gap);
      add_gap(unshipped_, gap, check_->id);
    }
  }

  // A listener that we do not hear from could be taking the leaks: one that was started behind a
  // partition, or never enrolled.
  void require_no_unknown_listener() {
    for (const auto& series : facts_.series) {
      const auto could_go_there = [&](Endpoint endpoint) {
        if (check_->by_name) endpoint.address = series.endpoint.address;
        return endpoint == series.endpoint;
      };
      if (std::ranges::none_of(check_->endpoints, could_go_there)) continue;
      for (const auto& [sent, state] : series.controls) {
        if (state != ControlState::answered || !window_.touches({sent, sent + 1s})) continue;
        coverage_.unsettled = true;
        add({Kind::loss,
             "",
             sent,
             sent,
             "a control was answered, and no node has shipped it",
             {series.endpoint}});
      }
    }
  }

  // No endpoint may be closed, and for each service one must be listening at every moment.
  void require_reachable() {
    std::map<Service, Intervals> all_stopped;
    for (const auto& endpoint : check_->endpoints) {
      const auto& shown = reachability_of(endpoint);
      coverage_.unsettled |= shown.unsettled;
      for (const auto& closed : shown.closed) {
        add({Kind::closed,
             "",
             closed.from,
             closed.to,
             endpoint.service == Service::resolver
                 ? "controls did not arrive through the resolver: check the zone's delegation"
                 : "controls did not arrive at " + endpoint.text() +
                       ": a firewall, or the correlator or its database was away",
             {endpoint}});
      }
      auto& stopped = all_stopped.try_emplace(endpoint.service, shown.stopped).first->second;
      stopped = intersect(stopped, shown.stopped);
    }
    for (const auto& endpoint : check_->endpoints) {
      for (const auto& stopped : all_stopped[endpoint.service]) {
        add({Kind::stopped,
             "",
             stopped.from,
             stopped.to,
             "no node was listening: it was stopped, or does not serve this",
             {endpoint}});
      }
    }
  }

  const Reachability& reachability_of(const Endpoint& endpoint) {
    auto [entry, added] = reachability_.try_emplace(endpoint.text());
    if (added) entry->second = assess_reachability(endpoint, window_, facts_);
    return entry->second;
  }

  const Plan& plan_;
  const Report& report_;
  Interval window_;
  std::int64_t barrier_;
  const CoverageFacts& facts_;
  std::optional<Interval> held_down_;
  std::map<std::string, Reachability> reachability_;
  const Check* check_ = nullptr;
  Coverage coverage_;
  Coverage unshipped_;
};

}  // namespace

Coverage assess_coverage(const Plan& plan, const Window& window, const CoverageFacts& facts,
                         Duration hold_down, const Report& report) {
  return Assessment(plan, report, window, facts, hold_down).finish();
}

}  // namespace canary
