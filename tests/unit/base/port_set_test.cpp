#include "common/base/port_set.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "common/base/text.hpp"

namespace canary {
namespace {

TEST(PortSet, IsReadAsPeopleWriteIt) {
  const std::pair<const char*, const char*> cases[] = {
      {"22", "22"},
      {" 8000 - 8100 ,22, 23", "22-23, 8000-8100"},
      {"5-9,1-6,11", "1-9, 11"},
      {"ALL", "1-65535"},
      {"none", ""},
  };
  for (const auto& [text, ranges] : cases)
    EXPECT_EQ(join(PortSet::parse(text).value().ranges()), ranges);
  for (const char* text : {"", "0", "65536", "9-5", "1-2-3", "22,", "-5", "ssh", "22 23", "all,22"})
    EXPECT_FALSE(PortSet::parse(text)) << text;
}

TEST(PortSet, SummarisesALongList) {
  EXPECT_EQ(PortSet::parse("1,3,5-7,9").value().summary(2), "1, 3 and 4 more");
}

TEST(PortSet, AgreesWithASetOfNumbers) {
  std::mt19937 random(1);
  const auto make = [&] {
    std::pair<PortSet, std::set<int>> both;
    for (auto count = random() % 8; count > 0; --count) {
      const int first = 65480 + static_cast<int>(random() % 56);
      const int last = std::min(first + static_cast<int>(random() % 9), 65535);
      both.first.add(first, last);
      for (int port = first; port <= last; ++port) both.second.insert(port);
    }
    return both;
  };
  for (int round = 0; round < 1000; ++round) {
    const auto [one, its] = make();
    const auto [other, others] = make();
    PortSet shared;
    PortSet left;
    for (const int port : its) (others.contains(port) ? shared : left).add(port);
    EXPECT_EQ(one.size(), its.size());
    EXPECT_EQ(one.contains(65500), its.contains(65500));
    EXPECT_EQ(one & other, shared);
    EXPECT_EQ(one - other, left);
  }
}

}  // namespace
}  // namespace canary
