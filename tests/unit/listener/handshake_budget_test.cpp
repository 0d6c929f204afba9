#include "http-sink/handshake_budget.hpp"

#include <gtest/gtest.h>

namespace canary {
namespace {

Address source(const std::string& text) { return Address::parse_ip(text).value(); }

unsigned admitted(HandshakeBudget& budget, const std::string& from, Duration now, Duration delay) {
  unsigned count = 0;
  for (int i = 0; i < 1000; ++i)
    count += budget.admits(source(from), now, [&] { return delay; }) ? 1 : 0;
  return count;
}

TEST(HandshakeBudget, IsInForceOnlyWhileHellosWait) {
  HandshakeBudget budget(100ms);
  EXPECT_EQ(admitted(budget, "192.0.2.1", 10s, 99ms), 1000U);
  EXPECT_EQ(admitted(budget, "192.0.2.1", 11500ms, 101ms), HandshakeBudget::per_source);
  // Shedding has ended the delay, which is no reason to stop at once.
  EXPECT_EQ(admitted(budget, "192.0.2.1", 12400ms, 0ms), HandshakeBudget::per_source);
  EXPECT_EQ(admitted(budget, "192.0.2.1", 12600ms, 0ms), 1000U);
}

TEST(HandshakeBudget, GivesEachSourceItsOwnUpToATotal) {
  HandshakeBudget budget(100ms);
  EXPECT_EQ(admitted(budget, "2001:db8::1", 10s, 1s), HandshakeBudget::per_source);
  EXPECT_EQ(admitted(budget, "2001:db8::2", 10s, 1s), 0U);
  EXPECT_EQ(admitted(budget, "192.0.2.1", 10s, 1s), HandshakeBudget::per_source);
  unsigned all = 2 * HandshakeBudget::per_source + admitted(budget, "192.0.2.2", 10s, 1s);
  EXPECT_EQ(admitted(budget, "192.0.2.3", 10s, 1s), HandshakeBudget::reserved_per_source);
  all += HandshakeBudget::reserved_per_source;
  for (int host = 4; host < 100; ++host)
    all += admitted(budget, "192.0.2." + std::to_string(host), 10s, 1s);
  EXPECT_EQ(all, HandshakeBudget::in_total + HandshakeBudget::reserved_in_total);
}

}  // namespace
}  // namespace canary
