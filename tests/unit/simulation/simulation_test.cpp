#include <gtest/gtest.h>

#include "tests/unit/simulation/settling_schedule.hpp"
#include "tests/unit/simulation/watch_schedule.hpp"

namespace canary {
namespace {

TEST(Simulation, IsNeverPartialOverALeakOrAGap) {
  std::map<Grade, int> under_faults;
  int with_ports_covered = 0;
  for (unsigned seed = 0; seed < 10'000; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const auto result = simulation::Schedule(seed).play();
    const bool partial = result.grade == Grade::partial;
    EXPECT_FALSE(partial && result.leak_arrived);
    EXPECT_FALSE(partial && result.blind);
    EXPECT_FALSE(partial && result.cut_short);
    EXPECT_FALSE(result.grade == Grade::fail && !result.leak_arrived);
    EXPECT_FALSE(partial && result.lacks_outside_control);
    EXPECT_FALSE(result.faultless && result.grade == Grade::unresolved &&
                 !result.lacks_outside_control);
    EXPECT_FALSE(result.port_wrongly_blocked);
    EXPECT_FALSE(result.port_wrongly_covered);
    with_ports_covered += result.port_covered ? 1 : 0;
    EXPECT_FALSE(result.stored_twice);
    EXPECT_FALSE(result.answered_and_lost);
    if (!result.faultless) ++under_faults[result.grade];
  }
  // Or the schedules are too mild, or too harsh, to show anything.
  EXPECT_GT(with_ports_covered, 1000);
  for (const auto grade : {Grade::partial, Grade::unresolved, Grade::fail}) {
    EXPECT_GT(under_faults[grade], 1000);
  }
}

TEST(Simulation, SkipsSettlingOnlyWhereNothingIsOnItsWayAndIsRevisedIfThatWasWrong) {
  using Sandbox = simulation::SettlingSchedule::Sandbox;
  int revised = 0;
  std::map<Grade, int> skipped;
  for (unsigned seed = 0; seed < 2000; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const auto truth = simulation::SettlingSchedule(seed).play();
    if (!truth.first) continue;
    const auto& first = *truth.first;
    const bool fooled = truth.sandbox == Sandbox::unseen_helper && !truth.settle_was_asked;
    EXPECT_EQ(first.skipped_settling,
              fooled || (truth.sandbox == Sandbox::no_network && !truth.settle_was_asked));
    EXPECT_FALSE(first.narrowed);
    EXPECT_FALSE(first.grade == Grade::partial && truth.leak_arrived && !fooled);
    if (truth.faultless) {
      EXPECT_EQ(truth.last, truth.leak_arrived ? Grade::fail : Grade::partial);
    }
    if (first.skipped_settling) ++skipped[first.grade];
    revised += first.grade == Grade::partial && truth.last == Grade::fail ? 1 : 0;
  }
  EXPECT_GT(revised, 20);
  EXPECT_GT(skipped[Grade::partial], 100);
  EXPECT_GT(skipped[Grade::unresolved], 20);
}

TEST(Simulation, AWatchMissesNoHoleThatIsLongerThanItsLongestPause) {
  using simulation::WatchSchedule;
  std::map<Grade, int> under_faults;
  int with_rounds_lost = 0;
  for (unsigned seed = 0; seed < 3000; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const auto truth = WatchSchedule(seed).play();
    if (!truth.verdict) continue;
    const auto grade = truth.verdict->grade;
    const auto& watched = truth.verdict->watch.value();
    if (grade == Grade::partial) {
      EXPECT_LE(truth.hole, watched.longest_pause() + truth.clock_doubt + 5ms);
      EXPECT_LE(watched.longest_pause(), WatchSchedule::max_pause);
      EXPECT_FALSE(truth.leak_stored);
      EXPECT_FALSE(truth.leak_arrived);
      EXPECT_FALSE(truth.ends_open);
      with_rounds_lost += watched.rounds_not_counted > 0 ? 1 : 0;
    }
    EXPECT_FALSE(grade == Grade::fail && !truth.leak_arrived);
    if (truth.faultless) {
      EXPECT_EQ(grade, truth.leak_arrived ? Grade::fail : Grade::partial);
      EXPECT_EQ(watched.rounds, 20U);
    } else {
      ++under_faults[grade];
    }
  }
  // Few faults cost a watch some rounds and still leave it PARTIAL: most may lose records too.
  EXPECT_GT(with_rounds_lost, 20);
  for (const auto grade : {Grade::partial, Grade::unresolved, Grade::fail}) {
    EXPECT_GT(under_faults[grade], 100);
  }
}

}  // namespace
}  // namespace canary
