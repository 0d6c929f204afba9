#include "probe/discovery/workload.hpp"

#include <gtest/gtest.h>

namespace canary {
namespace {

TEST(WorkloadAmong, LeavesOutWhatOnlyStartsOrWaits) {
  const struct {
    std::string_view name;
    std::vector<ContainerProcess> all;
    std::vector<pid_t> expected;
  } cases[] = {
      {"an idle container", {{1, 0, "sleep"}}, {1}},
      {"a drop of root", {{1, 0, "tini"}, {7, 1, "su"}, {8, 7, "python3", 1000}}, {8}},
      {"an agent in an idle container", {{1, 0, "sleep"}, {9, 0, "node", 1000}}, {9}},
      {"root with a child", {{1, 0, "node"}, {9, 1, "chromium", 1000}}, {1, 9}},
      {"a health check", {{1, 0, "app", 5}, {7, 0, "sh", 0, true}, {8, 7, "curl", 0, true}}, {1}},
      {"a shell that works alone", {{1, 0, "bash"}}, {1}},
      {"a probe and its tools",
       {{1, 0, "sleep", 5}, {7, 0, "sh"}, {8, 7, "canary-probe.7"}, {9, 8, "curl"}},
       {1}},
  };
  for (const auto& row : cases) {
    std::vector<pid_t> ids;
    for (const auto& process : workload_among(row.all)) ids.push_back(process.id);
    EXPECT_EQ(ids, row.expected) << row.name;
  }
}

}  // namespace
}  // namespace canary
