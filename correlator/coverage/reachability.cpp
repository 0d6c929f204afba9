#include "correlator/coverage/reachability.hpp"

#include <algorithm>
#include <map>

#include "correlator/store/clock_step_detector.hpp"

namespace canary {
namespace {

static_assert(longest_control_spacing <= ClockStepDetector::unseen_step);
constexpr auto longest_delivery = 2s;

// The time between two controls that were seen.
struct ControlInterval {
  Interval interval;
  std::vector<Time> failed;
  bool awaited = false;  // a control in it may yet be seen, or fail
  // From this time on it had controls that were seen and are not kept.
  Time unbroken_from = far_future;
};

std::vector<ControlInterval> intervals_between_controls(const Endpoint& endpoint,
                                                        const CoverageFacts& facts) {
  std::vector<ControlInterval> intervals{{{far_past, far_future}}};
  const auto series = std::ranges::find(facts.series, endpoint, &ControlSeries::endpoint);
  if (series == facts.series.end()) return intervals;
  std::map<Time, Time> unbroken;  // from when, by its end
  for (const auto& [from, to] : series->unbroken) unbroken[to] = from;
  for (const auto& [sent, state] : series->controls) {
    if (state == ControlState::seen) {
      if (const auto span = unbroken.find(sent); span != unbroken.end())
        intervals.back().unbroken_from = span->second;
      intervals.back().interval.to = sent;
      intervals.push_back({{sent, far_future}});
    }
    if (state == ControlState::failed) intervals.back().failed.push_back(sent);
    intervals.back().awaited |= state == ControlState::under_way || state == ControlState::answered;
  }
  return intervals;
}

struct DownTimes {
  Intervals all_nodes;
  Intervals any_node;
};

DownTimes down_times(const Endpoint& endpoint, const CoverageFacts& facts) {
  // A resolver can use any of the zone's name servers.
  const bool by_resolver = endpoint.service == Service::resolver;
  const auto leads_here = [&](const Endpoint& served) {
    return by_resolver ? served.zone == endpoint.zone && served.service == Service::dns
                       : served == endpoint;
  };
  std::map<std::string, Intervals> up_by_node;
  for (const auto& stream : facts.streams) {
    if (std::ranges::any_of(stream.endpoints, leads_here)) {
      up_by_node[stream.node].push_back(up_time(stream));
    }
  }
  const Intervals always{{far_past, far_future}};
  DownTimes down{always, {}};
  for (const auto& [node, up] : up_by_node) {
    const auto own = complement(unite(up));
    down.all_nodes = intersect(down.all_nodes, own);
    down.any_node.insert(down.any_node.end(), own.begin(), own.end());
  }
  down.any_node = by_resolver || up_by_node.empty() ? down.all_nodes : unite(down.any_node);
  return down;
}

bool failed_while_up(const ControlInterval& between, const DownTimes& down) {
  return std::ranges::any_of(between.failed, [&](Time sent) {
    return intersect({{sent, sent + longest_delivery}}, down.all_nodes).empty();
  });
}

// Whether the listener's clean `stops` account for the controls that are missing from `between`. A
// stop explains only those around it. `in_window` is the part of `between` that lies in the run's
// window.
bool stops_explain_missing_controls(const Intervals& stops, const ControlInterval& between,
                                    const Interval& near_window, const Intervals& in_window) {
  const auto met_a_stop = [&](Time sent) {
    const Interval delivery{sent, sent + longest_delivery};
    return !near_window.touches({sent, sent}) ||
           std::ranges::any_of(stops, [&](const Interval& stop) { return stop.touches(delivery); });
  };
  return !stops.empty() && std::ranges::all_of(between.failed, met_a_stop) &&
         total_length(in_window) - total_length(intersect(in_window, stops)) <=
             longest_control_spacing;
}

// A stop so short that no control met it. The controls around it are not kept, so they are taken to
// be as far from it as they can be.
Intervals around_stops(Intervals stops, const Intervals& in_window) {
  for (auto& stop : stops) {
    stop.from -= longest_control_spacing;
    stop.to += longest_control_spacing;
  }
  return intersect(unite(std::move(stops)), in_window);
}

}  // namespace

Interval up_time(const Stream& stream) {
  return {stream.up_from, stream.running ? far_future : stream.heard_at};
}

Reachability assess_reachability(const Endpoint& endpoint, const Interval& window,
                                 const CoverageFacts& facts) {
  const auto down = down_times(endpoint, facts);
  // The regular controls do not go to `listen.everything`. Each run has its own controls for the
  // ports that it sweeps.
  if (endpoint.is_every_port()) return {.stopped = intersect(down.all_nodes, {window})};
  const bool listening = down.all_nodes.empty() || down.all_nodes.back().to != far_future;
  const Interval near_window{window.from - longest_control_spacing,
                             window.to + longest_control_spacing};
  Reachability shown;
  for (const auto& between : intervals_between_controls(endpoint, facts)) {
    const auto whole = intersect({between.interval}, {near_window});
    const auto in_window = intersect(whole, {window});
    if (in_window.empty()) continue;
    const bool is_last = between.interval.to == far_future;
    shown.unsettled |= listening && (between.awaited || is_last) && !failed_while_up(between, down);
    if (between.failed.empty() && between.unbroken_from <= in_window.front().from) {
      for (const auto& stop : around_stops(intersect(whole, down.all_nodes), in_window))
        shown.stopped.push_back(stop);
      continue;
    }
    if (between.failed.empty() && between.interval.length() <= longest_control_spacing &&
        intersect(whole, down.all_nodes).empty()) {
      continue;
    }
    const auto stops = intersect(whole, down.any_node);
    if (stops_explain_missing_controls(stops, between, near_window, in_window)) {
      shown.stopped.push_back(in_window.front());
    } else {
      shown.closed.push_back(in_window.front());
    }
  }
  return shown;
}

}  // namespace canary
