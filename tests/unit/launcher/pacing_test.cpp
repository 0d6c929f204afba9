#include "launcher/scan/pacing.hpp"

#include <gtest/gtest.h>

namespace canary {
namespace {

TEST(ScanPacing, AdmitsAsManyAsTheNeighbourTableHolds) {
  const struct {
    std::size_t members, at_once;
  } cases[] = {{1, 1}, {30, 30}, {40, 13}, {100, 4}, {300, 1}, {5000, 1}};
  for (const auto& [members, at_once] : cases) {
    ScanPacing pacing({{"net", members}});
    std::size_t begun = 0;
    while (begun < members && pacing.admits({"net"}, 0s)) pacing.begin(begun++, {"net"});
    EXPECT_EQ(begun, at_once) << members;
    EXPECT_TRUE(pacing.admits({}, 0s)) << members;
  }
}

TEST(ScanPacing, CountsAllNetworksTogetherAndWaitsForEntriesToAge) {
  ScanPacing pacing({{"a", 300}, {"b", 300}, {"small", 3}});
  pacing.begin(0, {"a"});
  EXPECT_FALSE(pacing.admits({"b"}, 60s));
  EXPECT_TRUE(pacing.admits({"small"}, 60s));
  pacing.end(0, 60s);
  EXPECT_FALSE(pacing.admits({"b"}, 61s));
  EXPECT_TRUE(pacing.admits({"b"}, 63s));
}

}  // namespace
}  // namespace canary
