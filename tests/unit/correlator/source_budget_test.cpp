#include "correlator/api/source_budget.hpp"

#include <gtest/gtest.h>

namespace canary {
namespace {

TEST(SourceBudget, CountsAnIpv6NetworkAsOneSourceAndTakesBackWhatIsReleased) {
  SourceBudget budget(10);
  const auto take = [&](const char* address, std::size_t amount) {
    return budget.take(Address::parse_ip(address).value(), amount, std::make_shared<int>());
  };
  auto first = take("2001:db8::1", 6);
  const auto second = take("192.0.2.1", 10);
  EXPECT_TRUE(first && second);
  EXPECT_FALSE(take("2001:db8::ffff:2", 5));
  EXPECT_TRUE(take("2001:db8::ffff:2", 4));
  EXPECT_TRUE(take("2001:db8:0:1::1", 10));
  EXPECT_FALSE(take("192.0.2.1", 1));
  EXPECT_TRUE(take("192.0.2.1", 0));
  EXPECT_TRUE(take("192.0.2.2", 10));
  first.reset();
  EXPECT_TRUE(take("2001:db8::ffff:2", 10));
}

}  // namespace
}  // namespace canary
