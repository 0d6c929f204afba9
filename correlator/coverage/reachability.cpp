#include "correlator/coverage/reachability.hpp"

#include <algorithm>
#include <map>

#include "correlator/store/clock_step_detector.hpp"

namespace canary {
namespace {

// Controls go out every second while a run is open. This allows for a retry and a busy machine.
constexpr auto longest_spacing = 4s;
static_assert(longest_spacing <= ClockStepDetector::unseen_step);
constexpr auto longest_delivery = 2s;

// The time between two controls that were seen.
struct ControlInterval {
  Interval interval;
  std::vector<Time> failed;
  bool awaited = false;  // a control in it may yet be seen, or fail
};

std::vector<ControlInterval> intervals_between_controls(const Endpoint& endpoint,
                                                        const CoverageFacts& facts) {
  std::vector<ControlInterval> intervals{{{far_past, far_future}}};
  const auto series = std::ranges::find(facts.series, endpoint, &ControlSeries::endpoint);
  if (series == facts.series.end()) return intervals;
  for (const auto& [sent, state] : series->controls) {
    if (state == ControlState::seen) {
      intervals.back().interval.to = sent;
      intervals.push_back({{sent, far_future}});
    }
    if (state == ControlState::failed) intervals.back().failed.push_back(sent);
    intervals.back().awaited |= state == ControlState::under_way || state == ControlState::answered;
  }
  return intervals;
}

struct DownTimes {
  Times all_nodes;
  Times any_node;
};

DownTimes down_times(const Endpoint& endpoint, const CoverageFacts& facts) {
  // A resolver can use any of the zone's name servers.
  const bool by_resolver = endpoint.service == Service::resolver;
  const auto leads_here = [&](const Endpoint& served) {
    return by_resolver ? served.zone == endpoint.zone && served.service == Service::dns
                       : served == endpoint;
  };
  std::map<std::string, Times> up_by_node;
  for (const auto& stream : facts.streams) {
    if (std::ranges::any_of(stream.endpoints, leads_here)) {
      up_by_node[stream.node].push_back(up_time(stream));
    }
  }
  DownTimes down{complement({}), {}};
  for (const auto& [node, up] : up_by_node) {
    const auto own = complement(unite(up));
    down.all_nodes = intersect(down.all_nodes, own);
    down.any_node.insert(down.any_node.end(), own.begin(), own.end());
  }
  down.any_node = by_resolver || up_by_node.empty() ? down.all_nodes : unite(down.any_node);
  return down;
}

bool failed_while_up(const ControlInterval& stretch, const DownTimes& down) {
  return std::ranges::any_of(stretch.failed, [&](Time sent) {
    return intersect({{sent, sent + longest_delivery}}, down.all_nodes).empty();
  });
}

// A stop explains the controls that are missing around it, and no more than those.
bool explains(const Times& stops, const ControlInterval& stretch, const Interval& surroundings,
              const Times& inside) {
  const auto met_a_stop = [&](Time sent) {
    const Interval delivery{sent, sent + longest_delivery};
    return !surroundings.touches({sent, sent}) ||
           std::ranges::any_of(stops, [&](const Interval& stop) { return stop.touches(delivery); });
  };
  return !stops.empty() && std::ranges::all_of(stretch.failed, met_a_stop) &&
         total_length(inside) - total_length(intersect(inside, stops)) <= longest_spacing;
}

}  // namespace

Interval up_time(const Stream& stream) {
  return {stream.up_from, stream.running ? far_future : stream.heard_at};
}

Reachability assess_reachability(const Endpoint& endpoint, const Interval& window,
                                 const CoverageFacts& facts) {
  const auto down = down_times(endpoint, facts);
  // The regular controls do not go there. Each run has its own controls for the ports that it
  // sweeps.
  if (endpoint.is_every_port()) return {.stopped = intersect(down.all_nodes, {window})};
  const bool listening = down.all_nodes.empty() || down.all_nodes.back().to != far_future;
  const Interval surroundings{window.from - longest_spacing, window.to + longest_spacing};
  Reachability shown;
  for (const auto& stretch : intervals_between_controls(endpoint, facts)) {
    const auto whole = intersect({stretch.interval}, {surroundings});
    const auto inside = intersect(whole, {window});
    if (inside.empty()) continue;
    const bool is_last = stretch.interval.to == far_future;
    shown.unsettled |= listening && (stretch.awaited || is_last) && !failed_while_up(stretch, down);
    if (stretch.failed.empty() && stretch.interval.length() <= longest_spacing &&
        intersect(whole, down.all_nodes).empty()) {
      continue;
    }
    const auto stops = intersect(whole, down.any_node);
    if (explains(stops, stretch, surroundings, inside)) {
      shown.stopped.push_back(inside.front());
    } else {
      shown.closed.push_back(inside.front());
    }
  }
  return shown;
}

}  // namespace canary
