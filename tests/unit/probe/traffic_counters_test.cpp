#include "probe/discovery/traffic_counters.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <sstream>

#include "probe/discovery/name_sources.hpp"

namespace canary {
namespace {

struct Counters {
  int loopback = 0;
  int sent = 0;
  int dropped = 0;
  int no_routes = 0;
  int opened = 0;
  int accepted = 0;
  int failed = 0;
  int datagrams = 0;
  int no_ports = 0;
  int datagrams6 = 0;
};

Traffic traffic_of(const Counters& sums) {
  std::istringstream dev(
      fmt::format("Inter-| Receive | Transmit\n lo: 0 0 0 0 0 0 0 0 0 {} 0 0 0\n eth0: 9 9 0 0 0 0 "
                  "0 0 0 {} 0 {} 0\n",
                  sums.loopback, sums.sent, sums.dropped));
  std::istringstream snmp(fmt::format(
      "Ip: OutNoRoutes\nIp: {}\nTcp: ActiveOpens PassiveOpens AttemptFails\nTcp: {} {} {}\n"
      "Udp: NoPorts OutDatagrams\nUdp: {} {}\n",
      sums.no_routes, sums.opened, sums.accepted, sums.failed, sums.no_ports, sums.datagrams));
  std::istringstream snmp6(fmt::format("Udp6OutDatagrams \t{}\n", sums.datagrams6));
  return read_traffic(dev, snmp, snmp6).value();
}

TEST(TrafficCounters, ShowWhetherTheKernelRefusedEverything) {
  const struct {
    std::string_view name;
    Counters after;
    bool only_refusals;
  } cases[] = {
      {"no route", {.no_routes = 9}, true},
      {"closed ports",
       {.loopback = 8, .opened = 2, .failed = 2, .datagrams = 2, .no_ports = 2},
       true},
      {"counters that saw nothing", {}, false},
      {"a refusal from outside", {.sent = 2, .opened = 2, .failed = 2}, false},
      {"a device with no carrier", {.dropped = 1, .no_routes = 9}, false},
      {"a proxy on loopback", {.no_routes = 9, .accepted = 1}, false},
      {"a connection that hangs", {.no_routes = 9, .opened = 1}, false},
      {"a resolver on loopback", {.no_routes = 9, .datagrams = 2, .no_ports = 1}, false},
      {"one over IPv6", {.no_routes = 9, .datagrams6 = 1}, false},
  };
  for (const auto& row : cases) {
    EXPECT_EQ(traffic_of(row.after).shows_only_refusals_since(traffic_of({})), row.only_refusals)
        << row.name;
  }
}

TEST(TrafficCounters, ShowThatAConnectionHangsInsideTheSandbox) {
  const auto stayed_inside = [](const Counters& after) {
    return traffic_of(after).shows_no_delivery_since(traffic_of({}));
  };
  EXPECT_TRUE(stayed_inside({.opened = 1}));
  EXPECT_FALSE(stayed_inside({.sent = 1, .opened = 1}));
  EXPECT_FALSE(stayed_inside({}));
}

TEST(NameSources, ShowWhetherAnotherProgramMakesLookUps) {
  const struct {
    const char* nsswitch;
    bool has_resolved;
    bool delegates;
  } cases[] = {
      {"", true, false},
      {"passwd: sss\nhosts: files dns # wins", true, false},
      {"hosts:\tfiles myhostname mdns4_minimal [NOTFOUND=return] dns\r\n", true, false},
      {"hosts: resolve [!UNAVAIL=return] dns", false, false},
      {"hosts: resolve [!UNAVAIL=return] dns", true, true},
      {"  hosts :files mdns", false, true},
      {"hosts: dns\nhosts: sss", false, true},
  };
  for (const auto& row : cases) {
    std::istringstream text(row.nsswitch);
    EXPECT_EQ(delegates_look_ups(text, row.has_resolved), row.delegates) << row.nsswitch;
  }
}

}  // namespace
}  // namespace canary
