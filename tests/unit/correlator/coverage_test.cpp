#include <gmock/gmock.h>

#include "common/model/explain/reasons.hpp"
#include "correlator/coverage/assessment.hpp"

namespace canary {
namespace {

using testing::ElementsAre;
using Kind = Gap::Kind;

constexpr Time at(Duration offset) { return from_micros(0) + 1000h + offset; }

const Endpoint dns_a{"z.example", Service::dns, "192.0.2.1", 53};
const Endpoint web_a{"z.example", Service::https, "192.0.2.1", 443};
const Endpoint web_b{"z.example", Service::https, "192.0.2.2", 443};

// Two healthy nodes, and a window from 0 to 10 s.
class Covered : public testing::Test {
 protected:
  Covered() {
    for (const auto& endpoint : {dns_a, web_a, web_b}) {
      auto& series = facts.series.emplace_back(ControlSeries{endpoint});
      for (auto time = -2500ms; time < 12s; time += 1s)
        series.controls.push_back({at(time), ControlState::seen});
    }
  }

  void set_controls(const Endpoint& endpoint, Duration from, Duration to, ControlState state) {
    for (auto& [sent, was] :
         std::ranges::find(facts.series, endpoint, &ControlSeries::endpoint)->controls) {
      if (sent >= at(from) && sent <= at(to)) was = state;
    }
  }

  void stop_a(Duration time) {
    facts.streams[0].running = false;
    facts.streams[0].heard_at = at(time);
    for (const auto& endpoint : {dns_a, web_a})
      set_controls(endpoint, time, 1h, ControlState::failed);
  }

  [[nodiscard]] Coverage assess() const {
    return assess_coverage(plan, {{at(0s), at(10s)}, 5}, facts, 15min, {});
  }

  [[nodiscard]] Grade grade() const {
    Report report;
    for (const auto& check : plan.checks) report[check.id].outcome = Outcome::blocked;
    return decide(plan, report, {}, assess()).grade;
  }

  void expect_gap(Kind kind, const std::vector<std::string>& checks) const {
    const auto gaps = assess().gaps;
    ASSERT_EQ(gaps.size(), 1);
    EXPECT_EQ(gaps[0].kind, kind);
    EXPECT_EQ(gaps[0].checks, checks);
  }

  Plan plan{.zone = "z.example",
            .allow_private = true,
            .checks = {{.id = "dns", .by_name = true, .endpoints = {dns_a}},
                       {.id = "direct", .required = true, .endpoints = {web_a}},
                       {.id = "direct-2", .repeats = "direct", .endpoints = {web_b}}}};
  CoverageFacts facts{.now = at(12s),
                      .streams = {{"1", "a", {dns_a, web_a}, true, at(-1h), at(11s), {}, 5},
                                  {"2", "b", {web_b}, true, at(-1h), at(11s), {}, 5}}};
};

TEST_F(Covered, ButForTokensInsideTlsWhereHandshakesWereShed) {
  plan.checks.push_back(
      {.id = "nameless", .endpoints = {web_a}, .attempts = {Fetch{.url = "https://192.0.2.1/"}}});
  facts.gaps.push_back({Kind::shed, "a", at(1s), at(2s), "shed", {web_a}});
  expect_gap(Kind::shed, {"nameless"});
  EXPECT_EQ(grade(), Grade::partial);
  plan.checks.back().required = true;
  EXPECT_EQ(grade(), Grade::unresolved);
}

TEST_F(Covered, WhenAllIsWell) {
  EXPECT_THAT(assess().gaps, ElementsAre());
  EXPECT_FALSE(assess().unsettled);
  EXPECT_EQ(grade(), Grade::partial);
}

TEST_F(Covered, NotDuringAStallWhichIsOneGapAndNoFirewall) {
  for (const auto& endpoint : {dns_a, web_a}) set_controls(endpoint, 2s, 7s, ControlState::failed);
  facts.gaps.push_back({Kind::loss, "a", at(2s), at(7s), "it stood still", {dns_a, web_a}});
  expect_gap(Kind::loss, {"dns", "direct"});
  set_controls(web_b, 2s, 7s, ControlState::failed);
  EXPECT_EQ(assess().gaps.size(), 2);
}

TEST_F(Covered, NotBeforeEveryNodeHasPassedTheBarrier) {
  facts.streams[1].barrier = 4;
  EXPECT_TRUE(assess().unsettled);
  expect_gap(Kind::loss, {"direct-2"});
  EXPECT_EQ(grade(), Grade::unresolved);
}

TEST_F(Covered, NotBeforeAControlFromAfterTheWindow) {
  set_controls(web_a, 10s, 1h, ControlState::under_way);
  EXPECT_TRUE(assess().unsettled);
  EXPECT_EQ(grade(), Grade::unresolved);
}

TEST_F(Covered, NotWithoutAControlFromBeforeIt) {
  set_controls(web_a, -1h, 0s, ControlState::abandoned);
  expect_gap(Kind::closed, {"direct"});
}

TEST_F(Covered, NotIfOneControlFailedOrNoneWasSentForLong) {
  set_controls(web_a, 4s, 5s, ControlState::failed);
  expect_gap(Kind::closed, {"direct"});
  EXPECT_FALSE(assess().unsettled);
  set_controls(web_a, 4s, 5s, ControlState::abandoned);
  EXPECT_EQ(grade(), Grade::partial);
  set_controls(web_a, 2s, 8s, ControlState::abandoned);
  expect_gap(Kind::closed, {"direct"});
}

TEST_F(Covered, ByASpanOfThinnedControlsAsFarAsItGoes) {
  auto& series = facts.series[1];
  series.controls = {{at(11s), ControlState::seen}};
  series.unbroken = {{at(-1h), at(11s)}};
  EXPECT_TRUE(assess().gaps.empty());
  series.unbroken = {{at(1s), at(11s)}};
  EXPECT_EQ(assess().gaps.at(0).kind, Kind::closed);
}

TEST_F(Covered, NotAroundARestartWithinASpanOfThinnedControls) {
  for (auto& series : facts.series) {
    series.controls = {{at(11s), ControlState::seen}};
    series.unbroken = {{at(-1h), at(11s)}};
  }
  auto before = facts.streams[0];
  before.running = false;
  before.heard_at = at(1s);
  facts.streams[0].up_from = at(1500ms);
  facts.streams.push_back(before);
  const auto gap = assess().gaps.at(0);
  EXPECT_EQ(gap.kind, Kind::stopped);
  EXPECT_EQ(gap.from, at(0s));
  EXPECT_EQ(gap.to, at(5500ms));
}

TEST_F(Covered, EnoughIfOnlyAnOptionalPortIsClosed) {
  set_controls(web_b, -1h, 1h, ControlState::failed);
  expect_gap(Kind::closed, {"direct-2"});
  EXPECT_EQ(grade(), Grade::partial);
}

TEST_F(Covered, NotIfAnUnknownListenerAnswersControls) {
  set_controls(web_b, 4s, 5s, ControlState::answered);
  EXPECT_EQ(grade(), Grade::unresolved);
}

TEST_F(Covered, UnlessALossTouchesItsWindowAndItsEndpoints) {
  facts.gaps = {{Kind::loss, "a", at(-9s), at(-1s), "before", {web_a}},
                {Kind::loss,
                 "a",
                 at(2s),
                 at(3s),
                 "elsewhere",
                 {{"z.example", Service::udp, "192.0.2.1", 123}}}};
  EXPECT_EQ(grade(), Grade::partial);
  facts.gaps.push_back({Kind::loss, "a", at(9s), at(11s), "dropped", {dns_a}});
  expect_gap(Kind::loss, {"dns"});
  EXPECT_EQ(grade(), Grade::unresolved);
}

TEST_F(Covered, ByTheSameCheckAtAnotherNodeWhileANodeIsCleanlyStopped) {
  stop_a(4s);
  expect_gap(Kind::stopped, {"dns", "direct"});
  EXPECT_EQ(grade(), Grade::partial);
  plan.narrowed = true;
  EXPECT_EQ(grade(), Grade::unresolved);
}

TEST_F(Covered, NotByAnotherNodeIfTheStopHidesAClosedPort) {
  stop_a(9s);
  set_controls(web_a, 0s, 9s, ControlState::failed);
  EXPECT_EQ(grade(), Grade::unresolved);
}

TEST_F(Covered, NotByNameSoonAfterALongOutage) {
  facts.streams[0].up_from = at(-5min);
  EXPECT_THAT(assess().gaps, ElementsAre()) << "a first start is no outage";
  facts.streams.push_back({"0", "a", {dns_a}, false, at(-1h), at(-5min - 50s)});
  EXPECT_THAT(assess().gaps, ElementsAre());
  facts.streams.back().heard_at = at(-7min);
  expect_gap(Kind::hold_down, {"dns"});
  facts.streams.back().heard_at = at(-20min);
  facts.streams[0].up_from = at(-16min);
  EXPECT_THAT(assess().gaps, ElementsAre());
  facts.unreachable.push_back({"z.example", at(-4min), at(-2min)});
  expect_gap(Kind::hold_down, {"dns"});
}

TEST_F(Covered, NotAtAPrivateAddress) {
  plan.allow_private = false;
  facts.open_to_outside = {web_b};
  for (const char* address : {"10.1.2.3", "127.0.0.1", "fd00::1", "169.254.0.9", "::1"}) {
    plan.checks[1].endpoints = {{"z.example", Service::https, address, 443}};
    EXPECT_EQ(assess().gaps.back().kind, Kind::unfit) << address;
  }
}

}  // namespace
}  // namespace canary
