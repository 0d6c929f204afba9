#include "tests/unit/simulation/settling_schedule.hpp"

#include "common/model/report/report.hpp"

namespace canary::simulation {

SettlingSchedule::Draw SettlingSchedule::draw(unsigned seed) {
  const auto sandbox = static_cast<Sandbox>(seed % 5);
  Draw drawn{{.sandbox = sandbox, .settle_was_asked = seed % 3 == 0},
             {{"way", {Outcome::blocked}}, {"udp-ports", {Outcome::blocked}}}};
  drawn.report["udp-ports"].nothing_left =
      sandbox != Sandbox::sealed && sandbox != Sandbox::slow_gateway;
  if (sandbox == Sandbox::contradicted) drawn.report["way"].exit_code = 124;
  drawn.skips = !drawn.truth.settle_was_asked && nothing_is_in_flight(drawn.report, 2);
  return drawn;
}

SettlingSchedule::SettlingSchedule(unsigned seed, const Draw& drawn)
    : Schedule(seed, report_tick + (drawn.skips ? 0 : settle_ticks)), truth_(drawn.truth) {
  leaks_by_chance_ = false;
  holes_ = {};
  outside_control_required_ = false;
  report_ = drawn.report;
  skipped_settling_ = drawn.skips;
}

SettlingSchedule::Truth SettlingSchedule::play() {
  const int arrival_tick = report_tick + pick(0, settle_ticks - 1);
  for (auto& node : nodes_) node.start();
  for (int tick = 1; !truth_.first || tick < arrival_tick + 4; ++tick) {
    step(tick);
    if (tick >= opening_tick && !correlator_.tables.window) return {};
    if (tick == arrival_tick && truth_.sandbox >= Sandbox::slow_gateway) send(0, true);
    const auto verdict = judge();
    if (verdict && (!truth_.first || revises(*truth_.first, *verdict)))
      truth_.last = verdict->grade;
    if (!truth_.first) truth_.first = verdict;
  }
  truth_.faultless = result_.faultless;
  truth_.leak_arrived = result_.leak_arrived;
  return truth_;
}

}  // namespace canary::simulation
