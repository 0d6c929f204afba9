#include <gmock/gmock.h>

#include "common/net/idle_order.hpp"
#include "common/net/tcp_server.hpp"
#include "http-sink/handshake_ration.hpp"

namespace canary {
namespace {

using testing::ElementsAre;

Address source(const std::string& text) { return Address::parse_ip(text).value(); }

unsigned admitted(HandshakeRation& ration, const std::string& from, Duration now, Duration delay) {
  unsigned count = 0;
  for (int i = 0; i < 1000; ++i)
    count += ration.admits(source(from), now, [&] { return delay; }) ? 1 : 0;
  return count;
}

TEST(HandshakeRation, IsInForceOnlyWhileHellosWait) {
  HandshakeRation ration(100ms);
  EXPECT_EQ(admitted(ration, "192.0.2.1", 10s, 99ms), 1000U);
  EXPECT_EQ(admitted(ration, "192.0.2.1", 11500ms, 101ms), HandshakeRation::for_each_source);
  // Shedding has ended the delay, which is no reason to stop at once.
  EXPECT_EQ(admitted(ration, "192.0.2.1", 12400ms, 0ms), HandshakeRation::for_each_source);
  EXPECT_EQ(admitted(ration, "192.0.2.1", 12600ms, 0ms), 1000U);
}

TEST(HandshakeRation, LeavesOtherSourcesTheirsUpToABound) {
  HandshakeRation ration(100ms);
  EXPECT_EQ(admitted(ration, "2001:db8::1", 10s, 1s), HandshakeRation::for_each_source);
  EXPECT_EQ(admitted(ration, "2001:db8::2", 10s, 1s), 0U);
  EXPECT_EQ(admitted(ration, "192.0.2.1", 10s, 1s), HandshakeRation::for_each_source);
  unsigned all = 2 * HandshakeRation::for_each_source + admitted(ration, "192.0.2.2", 10s, 1s);
  EXPECT_EQ(admitted(ration, "192.0.2.3", 10s, 1s), HandshakeRation::first_few);
  all += HandshakeRation::first_few;
  for (int host = 4; host < 100; ++host)
    all += admitted(ration, "192.0.2." + std::to_string(host), 10s, 1s);
  EXPECT_EQ(all, HandshakeRation::for_all + HandshakeRation::in_reserve);
}

TEST(IdleOrder, HasTheSourceWithTheMostGiveWayFirst) {
  IdleOrder<int> table;
  table.add(source("192.0.2.1"), 1);
  table.add(source("192.0.2.2"), 2);
  EXPECT_THAT(table.crowd(), ElementsAre(1, 2));
  const auto third = table.add(source("2001:db8::1"), 3);
  const auto fourth = table.add(source("2001:db8::2"), 4);
  table.add(source("192.0.2.3"), 5);
  table.touch(third);
  EXPECT_THAT(table.crowd(), ElementsAre(4, 3));
  table.remove(third);
  table.remove(fourth);
  EXPECT_THAT(table.crowd(), ElementsAre(1, 2, 5));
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
