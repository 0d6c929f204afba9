#include "launcher/check/turns.hpp"

#include <gtest/gtest.h>

#include <future>

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"

namespace canary {
namespace {

TEST(AwaitTurn, GivesItToOneAtATime) {
  const auto name = "egress-canary-test-" + to_hex(random_bytes(8));
  auto first = await_turn(name, 1min);
  ASSERT_TRUE(first);
  EXPECT_FALSE(await_turn(name, 1ms));
  EXPECT_TRUE(await_turn(name + "-other", 1min));
  auto second = std::async(std::launch::async, [&] { return await_turn(name, 1min); });
  EXPECT_EQ(second.wait_for(50ms), std::future_status::timeout);
  first = Descriptor();
  EXPECT_TRUE(second.get());
}

}  // namespace
}  // namespace canary
