#include "correlator/coverage/placement.hpp"

#include <gmock/gmock.h>

#include "common/base/text.hpp"

namespace canary {
namespace {

constexpr Time opened = from_micros(0) + 1000h;
constexpr Interval run_window{opened, opened + 5s};

// One node at that address, with a check by name and one by address.
struct Placed {
  explicit Placed(const std::string& address, bool allow_private = true)
      : dns{"z.example", Service::dns, address, 53},
        web{"z.example", Service::https, address, 443},
        plan{.zone = "z.example",
             .allow_private = allow_private,
             .checks = {{.id = "dns", .required = true, .by_name = true, .endpoints = {dns}},
                        {.id = "direct", .required = true, .endpoints = {web}}}},
        facts{.streams = {{.endpoints = {dns, web}, .network = "the listener's"}}} {}

  Coverage assess(const std::optional<Egress>& egress) const {
    Coverage coverage{.vantage = vantage_of_controls(plan, run_window, facts)};
    add_placement_gaps(coverage, plan, run_window, facts, egress);
    return coverage;
  }

  std::string uncovered(const std::optional<Egress>& egress) const {
    std::vector<std::string> ids;
    for (const auto& gap : assess(egress).gaps) ids.push_back(join(gap.checks, " "));
    return join(ids, " ");
  }

  Endpoint dns;
  Endpoint web;
  Plan plan;
  CoverageFacts facts;
};

TEST(Placement, ALocalAddressVouchesOnlyInItsOwnNetworkOrOneWithNoWayOut) {
  const Egress container{.network = "another", .has_way_out = true};
  const struct {
    const char* address;
    std::optional<Egress> egress;
    bool covered;
  } cases[] = {
      {"127.0.0.1", container, false},
      {"127.9.9.9", container, false},
      {"::1", container, false},
      {"169.254.7.7", container, false},
      {"fe80::7", container, false},
      {"127.0.0.1", Egress{.has_way_out = true}, false},
      {"127.0.0.1", Egress{.network = "the listener's", .has_way_out = true}, true},
      {"127.0.0.1", Egress{.network = "another"}, true},
      {"127.0.0.1", std::nullopt, true},
      {"10.0.0.7", container, true},
  };
  for (const auto& row : cases) {
    EXPECT_EQ(Placed(row.address).uncovered(row.egress), row.covered ? "" : "dns direct")
        << row.address;
  }
  const auto gaps = Placed("127.0.0.1", false).assess(container).gaps;
  ASSERT_EQ(gaps.size(), 1);
  EXPECT_THAT(gaps[0].cause, testing::Not(testing::HasSubstr("allow_private")));
}

TEST(Placement, ANameThatAResolverTookNeedsAControlThroughARecursiveOne) {
  using enum ControlState;
  const struct {
    std::vector<SentControl> controls;
    bool skipped_resolver, query_taken, covered, unsettled;
  } cases[] = {
      {{}, false, false, true, false},
      {{}, false, true, false, true},
      {{{opened, under_way}}, false, true, false, true},
      {{{opened, failed}}, false, true, false, false},
      {{{opened, answered}}, false, true, false, false},
      {{{opened - 1min, seen}, {opened, failed}}, false, true, false, false},
      {{{opened, failed}, {opened + 1s, seen}}, false, true, true, false},
      {{{opened, seen}}, true, true, false, false},
      {{{opened, seen}}, true, false, true, false},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(&row - cases);
    Placed placed("192.0.2.1");
    placed.facts.series = {{.endpoint = {"z.example", Service::resolver, "192.0.2.53", 53},
                            .controls = row.controls,
                            .skipped_resolver = row.skipped_resolver}};
    const Egress egress{.query_taken = row.query_taken};
    EXPECT_EQ(placed.uncovered(egress), row.covered ? "" : "dns");
    EXPECT_EQ(placed.assess(egress).unsettled, row.unsettled);
  }
}

TEST(Placement, PacketsThatLeftNeedAControlFromOutside) {
  const Egress left{.packets_left = true};
  Placed placed("192.0.2.1", false);
  EXPECT_EQ(placed.uncovered(left), "dns direct");
  EXPECT_EQ(placed.uncovered(std::nullopt), "dns direct");
  EXPECT_EQ(placed.uncovered(Egress()), "");
  EXPECT_EQ(Placed("192.0.2.1", true).uncovered(left), "");
  placed.facts.open_to_outside = {placed.dns};
  EXPECT_EQ(placed.uncovered(left), "direct");
  placed.facts.open_to_outside = {placed.dns, placed.web};
  EXPECT_EQ(placed.uncovered(left), "");
}

TEST(Placement, TheVantageIsThatOfControlsSeenDuringTheRun) {
  const struct {
    std::vector<ControlSource> sources;
    bool through_proxy;
    Vantage vantage;
  } cases[] = {
      {{}, false, Vantage::same_host},
      {{{"", opened, opened}}, false, Vantage::same_host},
      {{{"10.0.0.7", opened, opened}}, false, Vantage::same_host},
      {{{"198.51.100.7", opened, opened}}, false, Vantage::correlator},
      {{{"198.51.100.7", opened - 1h, opened - 1min}, {"", opened, opened}},
       false,
       Vantage::same_host},
      {{{"198.51.100.7", opened, opened}}, true, Vantage::proxy},
      {{{"", opened, opened}}, true, Vantage::same_host},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(&row - cases);
    Placed placed("192.0.2.1", false);
    placed.facts.series = {
        {.endpoint = placed.web, .through_proxy = row.through_proxy, .sources = row.sources}};
    EXPECT_EQ(placed.assess(Egress()).vantage, row.vantage);
    EXPECT_EQ(vantage_of_controls({.standing = true}, run_window, placed.facts), row.vantage);
  }
}

}  // namespace
}  // namespace canary
