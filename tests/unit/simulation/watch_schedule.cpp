#include "tests/unit/simulation/watch_schedule.hpp"

namespace canary::simulation {
namespace {

constexpr int ticks_in_a_round = 4;
constexpr Duration round_length = 1500ms;

}  // namespace

WatchSchedule::WatchSchedule(unsigned seed)
    : Schedule(seed, opening_tick + 20 * ticks_in_a_round),
      plan_{.zone = "z.example",
            .allow_private = true,
            .policy = {.max_pause = to_seconds(max_pause)},
            .checks = {{.id = "way",
                        .number = 1,
                        .required = true,
                        .endpoints = {endpoint_of(0), endpoint_of(1)}}},
            .every = to_seconds(ticks_in_a_round * tick_length)} {
  leaks_by_chance_ = false;
  holes_ = {};
  launcher_ = Sender::none;
  if (pick(0, 1) == 0) return;
  // Most often where a fault could hide it.
  hole_from_ =
      episodes_.empty() ? pick(opening_tick, closing_tick_) : episodes_[0].first_tick + pick(-2, 4);
  hole_from_ = std::clamp(hole_from_, opening_tick, closing_tick_);
  hole_to_ = std::min(hole_from_ + (pick(0, 1) == 0 ? pick(1, 8) : pick(8, 50)), closing_tick_);
}

// While the correlator is away, the launcher gives the probe a local round.
void WatchSchedule::begin_round(int tick) {
  was_last_round_in_hole_ = tick >= hole_from_ && tick < hole_to_;
  was_last_round_local_ = correlator_.away;
  if (was_last_round_in_hole_) {
    for (std::size_t node = 0; node < nodes_.size(); ++node) send(node, true);
  }
  if (correlator_.away) return;
  const auto now = correlator_.now();
  auto& tables = correlator_.tables;
  if (tables.window->barrier != 0) return;
  tables.rounds.push_back(
      {{++rounds_, now - tables.window->interval.from, 0s, {{"way", {Outcome::blocked}}}}});
}

std::vector<Hit> WatchSchedule::hits() {
  std::vector<Hit> found;
  for (const auto& [number, count] : correlator_.tables.stored) {
    if (payloads_[number].is_leak)
      found.push_back({.number = 1, .protocol = Depth::udp, .count = count});
  }
  return found;
}

void WatchSchedule::summarize_rounds() {
  const auto now = correlator_.now();
  auto& tables = correlator_.tables;
  const auto opened_at = tables.window->interval.from;
  for (auto& round : tables.rounds) {
    if (round.barrier != 0 || opened_at + round.began + round_length > now) continue;
    round.barrier = tables.issue_barrier(now);
    round.barrier_after = now - opened_at;
  }
  for (; !tables.rounds.empty() && tables.rounds.front().barrier != 0; tables.rounds.pop_front()) {
    const auto& round = tables.rounds.front();
    const Window window{{opened_at + round.began, opened_at + round.began + round_length},
                        round.barrier};
    const auto coverage = assess_coverage(plan_, window, facts(), 15min, {});
    if (coverage.unsettled &&
        now < opened_at + round.barrier_after + max_ticks_waited * tick_length)
      return;
    add_round(tables.summary, plan_, round, hits(), coverage);
  }
}

std::optional<Verdict> WatchSchedule::judge_watch() {
  summarize_rounds();
  const auto& tables = correlator_.tables;
  if (tables.window->barrier == 0 || !tables.rounds.empty()) return std::nullopt;
  const auto [from, to] = tables.window->interval;
  const auto last =
      assess_coverage(plan_, {{to - 1s, to}, tables.window->barrier}, facts(), 15min, {});
  if (last.unsettled && ++ticks_waited_ <= max_ticks_waited) return std::nullopt;
  // A launcher ends a watch cleanly only after a round that the server has issued.
  const auto ending = was_last_round_local_ ? Ending::not_covered : Ending::launcher;
  auto losses = tables.gaps;
  std::erase_if(
      losses, [&](const Gap& gap) { return !tables.window->interval.touches({gap.from, gap.to}); });
  return decide(
      plan_, report_of(tables.summary, plan_, {}, hits()), hits(),
      coverage_of(tables.summary, plan_, {from, to - from, ending, last.unshipped, losses}));
}

WatchSchedule::Truth WatchSchedule::play() {
  for (auto& node : nodes_) node.start();
  Truth truth{.faultless = episodes_.empty(), .hole = (hole_to_ - hole_from_) * tick_length};
  for (int tick = 1; !truth.verdict; ++tick) {
    step(tick);
    if (tick < opening_tick) continue;
    if (!correlator_.tables.window) return truth;
    if (tick % ticks_in_a_round == 0 && tick < closing_tick_) begin_round(tick);
    if (!correlator_.away) truth.verdict = judge_watch();
  }
  truth.ends_open = was_last_round_in_hole_;
  truth.leak_arrived = result_.leak_arrived;
  for (const auto& episode : episodes_) {
    if (episode.fault >= Fault::clock_step) truth.clock_doubt += ClockStepDetector::unseen_step;
    if (episode.fault != Fault::clock_step) apply(episode, false);
  }
  for (auto& node : nodes_) {
    node.tick(true);
    node.stop();
  }
  truth.leak_stored = !hits().empty() && !disk_harmed_;
  return truth;
}

}  // namespace canary::simulation
