#include "tests/unit/simulation/schedule.hpp"

namespace canary::simulation {
namespace {

constexpr Duration tick_length = 250ms;
constexpr int opening_tick = 12;
constexpr int closing_tick = 28;
constexpr int last_verdict_tick = closing_tick + 40;

Endpoint endpoint_of(std::size_t node) {
  return {"z.example", Service::udp, "192.0.2." + std::to_string(node + 1), 123};
}

}  // namespace

Schedule::Schedule(unsigned seed) : random_(seed), nodes_{make_node(0), make_node(1)} {
  for (int count = pick(0, 3); count > 0; --count) {
    const int first = pick(1, closing_tick + 6);
    episodes_.push_back({static_cast<Fault>(pick(0, static_cast<int>(Fault::count) - 1)),
                         static_cast<std::size_t>(pick(0, 1)), first,
                         first + (pick(0, 3) == 0 ? pick(8, 60) : pick(1, 8))});
  }
  result_.faultless = episodes_.empty();
}

Node Schedule::make_node(std::size_t index) {
  const auto name = std::to_string(index);
  return {name, {endpoint_of(index)}, now_, [this, index, name](const std::string& shipment) {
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
    default: break;
  }
}

void Schedule::send(std::size_t node, bool is_leak) {
  const auto number = payloads_.size();
  auto& payload = payloads_.emplace_back(Payload{node, now_, is_leak});
  payload.refused = !nodes_.at(node).up() || firewalled_.at(node);
  if (payload.refused) return;
  result_.leak_arrived |= is_leak;
  result_.blind |= nodes_.at(node).dropping && window_.touches({now_, now_});
  nodes_.at(node).receive(shaped_token() + std::to_string(number),
                          [&payload] { payload.answered = true; });
}

void Schedule::step(int tick) {
  now_ += tick_length;
  for (const auto& episode : episodes_) {
    if (tick == episode.first_tick || tick == episode.end_tick)
      apply(episode, tick == episode.first_tick);
  }
  if (tick == 4) backups_ = {nodes_[0].disk, nodes_[1].disk};
  if (tick == closing_tick) ++correlator_.barrier;
  now_ += 1ms;
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    if (tick % 4 == 0) send(node, false);
    if (tick >= opening_tick && tick < closing_tick && pick(0, 79) == 0) send(node, true);
  }
  if (tick == opening_tick) window_ = {now_, now_ + (closing_tick - opening_tick) * tick_length};
  now_ += 1ms;
  for (auto& node : nodes_) node.tick(tick % 2 == 0);

  // A stop is harmless while the other node listens. A firewall shows only if a control meets it.
  const bool inside = tick >= opening_tick && tick < closing_tick;
  const auto closed = [&](std::size_t node) {
    return firewalled_.at(node) && nodes_.at(node).up();
  };
  result_.blind |=
      inside && ((!nodes_[0].up() && !nodes_[1].up()) || (tick % 4 == 0 && closed(0) && closed(1)));
}

Facts Schedule::facts() const {
  auto facts = correlator_.facts();
  facts.series = {{endpoint_of(0)}, {endpoint_of(1)}};
  for (std::size_t number = 0; number < payloads_.size(); ++number) {
    const auto& payload = payloads_[number];
    if (payload.is_leak) continue;
    const auto state = correlator_.stored.contains(number)           ? ControlState::seen
                       : payload.answered                            ? ControlState::answered
                       : payload.refused || now_ > payload.sent + 2s ? ControlState::failed
                                                                     : ControlState::under_way;
    facts.series[payload.node].controls.emplace_back(payload.sent, state);
  }
  return facts;
}

std::optional<Grade> Schedule::judge(bool out_of_time) const {
  const Plan plan{.zone = "z.example",
                  .checks = {{.id = "way",
                              .number = 1,
                              .required = true,
                              .endpoints = {endpoint_of(0), endpoint_of(1)}}}};
  const auto coverage = assess_coverage(plan, {window_, correlator_.barrier}, facts(), 15min);
  if (coverage.unsettled && !out_of_time) return std::nullopt;
  std::vector<Hit> hits;
  for (const auto& [number, count] : correlator_.stored) {
    if (payloads_[number].is_leak) hits.push_back({1, Depth::udp, count});
  }
  return decide(plan, Report{{"way", {Outcome::blocked}}}, hits, coverage).grade;
}

Schedule::Result Schedule::play() {
  for (auto& node : nodes_) node.start();
  std::optional<Grade> grade;
  int tick = 0;
  while (!grade) {
    step(++tick);
    if (tick >= closing_tick) grade = judge(tick == last_verdict_tick);
  }
  result_.grade = *grade;
  auto result = result_;

  // Mend everything, and let the nodes catch up.
  for (const auto& episode : episodes_) apply(episode, false);
  for (auto& node : nodes_) {
    node.tick(true);
    node.stop();
  }
  for (std::size_t number = 0; number < payloads_.size(); ++number) {
    const int copies = correlator_.stored[number];
    result.stored_twice |= copies > 1;
    result.answered_and_lost |= payloads_[number].answered && copies == 0 && !disk_harmed_;
  }
  return result;
}

}  // namespace canary::simulation
