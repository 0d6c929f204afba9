#include <gtest/gtest.h>

#include "correlator/api/backlog.hpp"
#include "correlator/ingest/quota.hpp"
#include "correlator/store/clock_step_detector.hpp"

namespace canary {
namespace {

constexpr Time boot_time = from_micros(0) + 1000h;

// Asked at `asked` and answered `delay` later. The database read its clock half way.
ClockReading reading(Duration asked, Duration error, Duration delay = 1ms, std::int64_t epoch = 7) {
  return {boot_time + asked + delay / 2 + error, epoch, asked, asked + delay};
}

TEST(ClockStepDetector, TellsAStepFromSlewingAndFromASlowAnswer) {
  const struct {
    std::string_view name;
    ClockReading next;
    std::optional<Duration> step;
  } cases[] = {
      {"steady", reading(1s, 0s), {}},
      {"slewed", reading(1s, 80ms), {}},
      {"drifted in an hour's outage", reading(1h, -2s), {}},
      {"a slow answer", reading(1s, 4s, 10s), {}},
      {"back", reading(1s, -10s), -10s},
      {"back by little", reading(1s, -200ms), -200ms},
      {"forward", reading(1s, 1h), 1h},
      {"forward during a slow answer", reading(1s, 1h, 10s), 1h},
  };
  for (const auto& row : cases) {
    ClockStepDetector detector;
    detector.adopt(reading(0s, 0s));
    const bool accepted = detector.accepts(row.next);
    EXPECT_EQ(accepted ? std::nullopt : detector.step_to_note(row.next, boot_time), row.step)
        << row.name;
  }
}

TEST(ClockStepDetector, IsNoLessStrictAfterASlowAnswer) {
  ClockStepDetector detector;
  detector.adopt(reading(0s, 0s));
  ASSERT_TRUE(detector.accepts(reading(1s, 0s, 20s)));
  EXPECT_FALSE(detector.accepts(reading(22s, 2s)));
}

TEST(ClockStepDetector, FollowsAClockThatIsSlewedForLong) {
  ClockStepDetector detector;
  detector.adopt(reading(0s, 0s));
  for (auto time = 250ms; time < 10min; time += 250ms)
    ASSERT_TRUE(detector.accepts(reading(time, time / 12)));
}

TEST(ClockStepDetector, GoesByTheStoredTimesInAnEpochThatItHasNotObserved) {
  const struct {
    std::string_view name;
    std::int64_t epoch;
    Duration latest_stamp;
    std::optional<Duration> step;
  } cases[] = {
      {"another correlator has noted the step", 8, -1s, {}},
      {"and the clock has gone back since", 8, 30s, -30s},
      {"a failover has lost the note", 6, -1s, 0s},
  };
  for (const auto& row : cases) {
    ClockStepDetector detector;
    detector.adopt(reading(0s, 0s));
    const auto next = reading(1s, 1h, 0s, row.epoch);
    EXPECT_FALSE(detector.accepts(next)) << row.name;
    EXPECT_EQ(detector.step_to_note(next, next.time + row.latest_stamp), row.step) << row.name;
  }
}

TEST(RunUsage, KeepsTheFirstAtEachDepthAndCountsWhatIsPastTheQuota) {
  const struct {
    const char* token_and_depth;
    std::uint64_t size;
    bool kept;
  } arrivals[] = {{"1 dns", 400, true},  {"1 dns", 600, true},   {"1 dns", 1, false},
                  {"1 http", 900, true}, {"1 http", 900, false}, {"2 dns", 50, true}};
  RunUsage usage;
  for (const auto& one : arrivals)
    EXPECT_EQ(usage.admit(one.token_and_depth, one.size, 1000), one.kept) << one.token_and_depth;
  EXPECT_EQ(usage.bytes, 1950);
  EXPECT_EQ(usage.left_out, 2);
}

TEST(MemoryBudget, IsFreeAgainWhenItsHolderGoes) {
  MemoryBudget budget(10);
  auto held = budget.take(6);
  EXPECT_TRUE(held);
  EXPECT_FALSE(budget.take(5));
  held.reset();
  EXPECT_TRUE(budget.take(10));
}

TEST(MemoryBudget, KeepsAReserveForKeysThatHoldLittle) {
  MemoryBudget budget(160);
  std::vector held{budget.take(160, "greedy")};
  EXPECT_FALSE(budget.take(1, " greedy "));
  EXPECT_FALSE(budget.take(11, "a"));
  for (const char* key : {"a", "b", "c", "d"}) EXPECT_TRUE(held.emplace_back(budget.take(10, key)));
  EXPECT_FALSE(budget.take(1, "e"));
}

TEST(Backlog, GivesEachKeyItsTurnEvenIfOneHasFilledIt) {
  Backlog backlog(32);
  std::vector<ApiJob> jobs;
  const auto push = [&](const char* key) {
    jobs.push_back({std::make_shared<HttpRequest>(HttpRequest{.bearer = key})});
    return backlog.push(jobs.back());
  };
  for (int i = 0; i < 32; ++i) ASSERT_TRUE(push("greedy"));
  EXPECT_FALSE(push("greedy"));
  EXPECT_TRUE(push("a") && push("a") && push("b"));
  EXPECT_FALSE(push("a"));
  std::string order;
  for (const auto& job : backlog.take(6)) order += job.request->bearer.front();
  EXPECT_EQ(order, "gabgag");
}

TEST(Backlog, NeverBeginsTheRequestOfAClientThatHasGoneNorKeepsItsPlace) {
  Backlog backlog(2);
  ApiJob gone{std::make_shared<HttpRequest>()};
  const ApiJob first{std::make_shared<HttpRequest>()};
  const ApiJob second{std::make_shared<HttpRequest>()};
  ASSERT_TRUE(backlog.push(gone) && backlog.push(first));
  EXPECT_FALSE(backlog.push(second));
  gone = {};
  EXPECT_TRUE(backlog.push(second));
  const auto jobs = backlog.take(5);
  ASSERT_EQ(jobs.size(), 2);
  EXPECT_EQ(jobs[0].request, first.request);
  EXPECT_EQ(jobs[1].request, second.request);
}

}  // namespace
}  // namespace canary
