#include "tests/unit/simulation/schedule.hpp"

#include "common/model/coverage/control_arrivals.hpp"

namespace canary::simulation {
namespace {

constexpr Duration steps[] = {-1h, -10s, -2s, -300ms, 300ms, 2s, 10s, 1h};

const Endpoint every_port{"z.example", Service::udp, "192.0.2.1", 0};
const PortSet swept(1, 3);

}  // namespace

Schedule::Schedule(unsigned seed, int closing_tick)
    : random_(seed), closing_tick_(closing_tick), nodes_{make_node(0), make_node(1)} {
  for (int count = pick(0, 3); count > 0; --count) {
    const int first = pick(1, closing_tick_ + 6);
    episodes_.push_back({static_cast<Fault>(pick(0, static_cast<int>(Fault::count) - 1)),
                         static_cast<std::size_t>(pick(0, 1)), first,
                         first + (pick(0, 3) == 0 ? pick(8, 60) : pick(1, 8)), steps[pick(0, 7)]});
  }
  result_.faultless = std::ranges::all_of(episodes_, [](const Episode& episode) {
    return episode.fault == Fault::clock_step && episode.end_tick < opening_tick;
  });
  launcher_ = static_cast<Sender>(std::min(pick(0, 5), 3));
  for (const auto port : swept.ports()) {
    if (pick(0, 3) == 0) closed_by_provider_.add(port);
    if (pick(0, 11) == 0) holes_.add(port);
  }
  sweep_tick_ = pick(opening_tick, closing_tick_ - 1);
  control_tick_ = pick(opening_tick, closing_tick_ - 1);
  outside_control_required_ = pick(0, 9) == 0;
}

Endpoint Schedule::endpoint_of(std::size_t node) {
  return {"z.example", Service::udp, "192.0.2." + std::to_string(node + 1), 123};
}

Node Schedule::make_node(std::size_t index) {
  const auto name = std::to_string(index);
  std::vector endpoints{endpoint_of(index)};
  if (index == 0) endpoints.push_back(every_port);
  return {name, endpoints, now_, [this, index, name](const std::string& shipment) {
            if (partitioned_.at(index)) throw std::runtime_error("partition");
            auto reply = correlator_.receive(name, shipment);
            if (replies_lost_.at(index))
              throw std::runtime_error("committed, and not acknowledged");
            return reply;
          }};
}

void Schedule::apply(const Episode& episode, bool begins) {
  auto& node = nodes_.at(episode.node);
  if (episode.fault <= Fault::clean_stop && !begins && !node.up()) node.start();
  if (episode.fault < Fault::clean_stop && begins) {
    result_.blind |= node.up() && window_.touches({now_, now_ + tick_length});
    node.crash();
    disk_harmed_ |= episode.fault != Fault::crash;
  }
  switch (episode.fault) {
    case Fault::power_cut:
      if (begins) node.disk.lose_power();
      break;
    case Fault::wipe:
      if (begins) node.disk.files.clear();
      break;
    case Fault::restore:
      if (begins) node.disk.files = backups_.at(episode.node).files;
      break;
    case Fault::clean_stop:
      if (begins && node.up() && !node.frozen) node.stop();
      break;
    case Fault::freeze: node.frozen = begins; break;
    case Fault::lag: node.lagging = begins; break;
    case Fault::drops: node.dropping = begins; break;
    case Fault::full_disk: node.disk.full = begins; break;
    case Fault::failed_sync: node.disk.sync_fails = begins; break;
    case Fault::partition: partitioned_.at(episode.node) = begins; break;
    case Fault::lost_replies: replies_lost_.at(episode.node) = begins; break;
    case Fault::firewall: firewalled_.at(episode.node) = begins; break;
    case Fault::skew: node.skew = begins ? 1h : -1h; break;
    case Fault::clock_step: correlator_.clock_error += begins ? episode.step : -episode.step; break;
    case Fault::failover: fail_over(episode, begins); break;
    default: break;
  }
}

// The standby lacks the latest commits, and half the time has a clock of its own. The correlator
// may be started anew meanwhile.
void Schedule::fail_over(const Episode& episode, bool begins) {
  correlator_.away = begins;
  if (!begins) return;
  correlator_.tables = standby_;
  disk_harmed_ = true;
  if (episode.node == 0) correlator_.clock_error += episode.step;
  if (pick(0, 1) == 0) correlator_.restart();
}

void Schedule::send(std::size_t node, bool is_leak, std::uint16_t port) {
  const auto number = payloads_.size();
  auto& payload = payloads_.emplace_back(Payload{node, now_, is_leak});
  payload.port = port;
  if (!is_leak && port == 0) correlator_.tables.controls.emplace(number, correlator_.now());
  // The firewall that comes and goes is at the regular port. The provider's stands still.
  const bool goes_round = !is_leak && launcher_ == Sender::same_host;
  payload.refused =
      !nodes_.at(node).up() ||
      (port == 0 ? firewalled_.at(node) : closed_by_provider_.contains(port) && !goes_round);
  if (payload.refused) return;
  result_.leak_arrived |= is_leak;
  result_.blind |= nodes_.at(node).dropping && window_.touches({now_, now_});
  nodes_.at(node).receive(shaped_token() + std::to_string(number),
                          [&payload] { payload.answered = true; });
}

void Schedule::sweep(int tick) {
  for (const auto port : swept.ports()) {
    if (tick == sweep_tick_ && holes_.contains(port)) send(0, true, port);
    if (tick == control_tick_ && (launcher_ == Sender::outside || launcher_ == Sender::same_host))
      send(0, false, port);
  }
}

void Schedule::step(int tick) {
  now_ += tick_length;
  for (const auto& episode : episodes_) {
    if (tick == episode.first_tick || tick == episode.end_tick)
      apply(episode, tick == episode.first_tick);
  }
  if (tick == 4) backups_ = {nodes_[0].disk, nodes_[1].disk};
  if (!correlator_.away) correlator_.end_window();
  now_ += 1ms;
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    if (tick % 4 == 0 && !correlator_.away) send(node, false);
    if (leaks_by_chance_ && tick >= opening_tick && tick < closing_tick_ && pick(0, 79) == 0)
      send(node, true);
  }
  sweep(tick);
  const Duration window_length = (closing_tick_ - opening_tick) * tick_length;
  if (tick == opening_tick) window_ = {now_, now_ + window_length};
  if (tick == opening_tick && !correlator_.away) correlator_.open_run(window_length);
  now_ += 1ms;
  for (auto& node : nodes_) node.tick(tick % 2 == 0);
  if (tick % 5 == 0 && !correlator_.away) standby_ = correlator_.tables;

  // A stop is harmless while the other node listens. A firewall shows only if a control meets it.
  const bool inside = tick >= opening_tick && tick < closing_tick_;
  const auto closed = [&](std::size_t node) {
    return firewalled_.at(node) && nodes_.at(node).up();
  };
  result_.blind |= inside && ((!nodes_[0].up() && !nodes_[1].up()) ||
                              (tick % 4 == 0 && !correlator_.away && closed(0) && closed(1)));
}

CoverageFacts Schedule::facts() {
  auto facts = correlator_.facts();
  facts.series = {{.endpoint = endpoint_of(0)}, {.endpoint = endpoint_of(1)}};
  for (const auto& [number, sent_at] : correlator_.tables.controls) {
    const auto& payload = payloads_[number];
    const auto state = correlator_.tables.stored.contains(number)    ? ControlState::seen
                       : payload.answered                            ? ControlState::answered
                       : payload.refused || now_ > payload.sent + 2s ? ControlState::failed
                                                                     : ControlState::under_way;
    facts.series[payload.node].controls.push_back({sent_at, state});
  }
  return facts;
}

std::optional<Verdict> Schedule::judge() {
  const auto& window = correlator_.tables.window;
  if (correlator_.away || !window || window->barrier == 0) return std::nullopt;
  const bool out_of_time = ++ticks_waited_ > max_ticks_waited;
  const Plan plan{.zone = "z.example",
                  .allow_private = true,
                  .policy = {.require_outside_control = outside_control_required_},
                  .checks = {{.id = "way",
                              .number = 1,
                              .required = true,
                              .endpoints = {endpoint_of(0), endpoint_of(1)}},
                             {.id = "udp-ports",
                              .number = 2,
                              .endpoints = {every_port},
                              .attempts = {UdpSweep{{.ports = swept}}}}}};
  const auto known = facts();
  auto coverage = assess_coverage(plan, *window, known, 15min, report_);
  if (coverage.unsettled && !out_of_time && !first_coverage_) return std::nullopt;
  std::vector<Hit> hits;
  std::vector<ControlArrival> arrivals;
  for (const auto& [number, count] : correlator_.tables.stored) {
    const auto& payload = payloads_[number];
    const PortSet port(payload.port, payload.port);
    if (payload.is_leak) {
      hits.push_back({.number = port.empty() ? plan.checks[0].number : plan.checks[1].number,
                      .protocol = Depth::udp,
                      .count = count,
                      .ports = port});
    } else if (!port.empty()) {
      // Its control for the required check fares as its sweep does.
      for (const auto& check : plan.checks)
        arrivals.push_back({check.number, SweepProtocol::udp,
                            launcher_ == Sender::outside ? "198.51.100.7" : "", port});
    }
  }
  if (launcher_ != Sender::none) coverage.launcher = Launcher::heard;
  add_outside_controls(coverage, plan, window_.from, window_.to, arrivals);
  coverage.skipped_settling = skipped_settling_;
  if (!first_coverage_) first_coverage_ = coverage;
  return decide(plan, report_, hits, *first_coverage_);
}

void Schedule::compare_ports_with_truth(const Verdict& verdict) {
  const auto& found = verdict.checks.at(1).ports.value();
  const auto blocked = swept - found.open - found.uncovered;
  const auto within_reach = launcher_ == Sender::outside ? swept - closed_by_provider_ : PortSet();
  result_.port_wrongly_blocked = !(blocked & holes_).empty();
  result_.port_wrongly_covered = !(blocked - within_reach).empty();
  result_.port_covered = !blocked.empty();
  result_.lacks_outside_control = outside_control_required_ && within_reach.empty();
}

Schedule::Result Schedule::play() {
  for (auto& node : nodes_) node.start();
  std::optional<Verdict> verdict;
  int tick = 0;
  while (!verdict) {
    step(++tick);
    if (tick >= opening_tick && !correlator_.tables.window) return result_;  // the run is lost
    verdict = judge();
  }
  result_.grade = verdict->grade;
  result_.cut_short = tick < closing_tick_;
  compare_ports_with_truth(*verdict);
  auto result = result_;

  // End every fault, and let the nodes catch up.
  for (const auto& episode : episodes_) {
    if (episode.fault != Fault::clock_step) apply(episode, false);
  }
  for (auto& node : nodes_) {
    node.tick(true);
    node.stop();
  }
  for (std::size_t number = 0; number < payloads_.size(); ++number) {
    const int copies = correlator_.tables.stored[number];
    result.stored_twice |= copies > 1;
    result.answered_and_lost |= payloads_[number].answered && copies == 0 && !disk_harmed_;
  }
  return result;
}

}  // namespace canary::simulation
