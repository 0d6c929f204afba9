#include "common/net/tcp_server.hpp"

#include <gmock/gmock.h>

#include "common/net/idle_order.hpp"

namespace canary {
namespace {

using testing::ElementsAre;

Address source(const std::string& text) { return Address::parse_ip(text).value(); }

TEST(IdleOrder, EvictsFromTheLargestSourceFirst) {
  IdleOrder<int> table;
  table.add(source("192.0.2.1"), 1);
  table.add(source("192.0.2.2"), 2);
  EXPECT_THAT(table.eviction_candidates(), ElementsAre(1, 2));
  const auto third = table.add(source("2001:db8::1"), 3);
  const auto fourth = table.add(source("2001:db8::2"), 4);
  table.add(source("192.0.2.3"), 5);
  table.touch(third);
  EXPECT_THAT(table.eviction_candidates(), ElementsAre(4, 3));
  table.remove(third);
  table.remove(fourth);
  EXPECT_THAT(table.eviction_candidates(), ElementsAre(1, 2, 5));
  EXPECT_EQ(table.from(source("2001:db8::1")), nullptr);
}

TEST(IdleOrder, FreesMemoryAtTheSourceThatHoldsOverHalfOfIt) {
  IdleOrder<int> table;
  const auto first = table.add(source("192.0.2.1"), 1);
  const auto second = table.add(source("2001:db8::1"), 2);
  const auto third = table.add(source("2001:db8::2"), 3);
  table.account(first, 0, 10);
  table.account(second, 0, 10);
  EXPECT_THAT(table.memory_candidates(), ElementsAre(1, 2, 3));
  table.account(third, 0, 1);
  EXPECT_THAT(table.memory_candidates(), ElementsAre(2, 3));
  table.account(second, 10, 0);
  table.remove(second);
  table.account(third, 1, 0);
  table.remove(third);
  EXPECT_EQ(table.held_bytes(), 10U);
  EXPECT_THAT(table.memory_candidates(), ElementsAre(1));
}

TEST(TcpServer, UsesFewerThreadsThanWouldMakeALimitInexact) {
  EXPECT_EQ(thread_count({.threads = 8}), 8U);
  EXPECT_EQ(thread_count({.connections = 5, .threads = 8}), 1U);
  EXPECT_EQ(thread_count({.connections_per_source = 200, .threads = 8}), 3U);
  EXPECT_EQ(thread_count({.held_bytes = 1U << 20U, .threads = 8}), 1U);
}

}  // namespace
}  // namespace canary
