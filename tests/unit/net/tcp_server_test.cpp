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

TEST(TcpServer, UsesFewerThreadsThanWouldMakeALimitInexact) {
  EXPECT_EQ(thread_count({.threads = 8}), 8U);
  EXPECT_EQ(thread_count({.connections = 5, .threads = 8}), 1U);
  EXPECT_EQ(thread_count({.connections_per_source = 200, .threads = 8}), 3U);
  EXPECT_EQ(thread_count({.held_bytes = 1U << 20U, .threads = 8}), 1U);
}

}  // namespace
}  // namespace canary
