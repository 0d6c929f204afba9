#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "common/base/text.hpp"
#include "common/model/plan/declaration.hpp"

namespace canary {
namespace {

using Names = std::vector<std::string>;

TEST(ContainerFacts, AreHeldAgainstThePolicyAndTheDeclaration) {
  const ContainerFacts bridged{"docker", "runc", "bridge", {"Shop_default"}};
  const ContainerFacts misnamed{"docker", "runc", "bridge", {"internal"}};
  const ContainerFacts on_two{"docker", "runc", "bridge", {"a", "b"}};
  const ContainerFacts sandboxed{"docker", "io.containerd.runsc.v1", "none"};
  const ContainerFacts pod{"kubernetes", "default", "pod"};
  const struct {
    std::string_view name;
    ContainerFacts facts;
    Names runtimes, modes;
    std::string declared_runtime, declared_mode;
    std::string_view violation;
  } cases[] = {
      {"with no list, the probe decides", bridged},
      {"even on the host's network", {"docker", "runc", "host"}},
      {"and if that is declared", bridged, {}, {}, "", "bridge"},
      {"a listed runtime", bridged, {"runc"}},
      {"a runtime by its usual name", sandboxed, {"gvisor"}, {"none"}, "runsc", "none"},
      {"an unlisted runtime", bridged, {"gvisor"}, {}, "", "", "'runc' is not approved"},
      {"a pod with no class", pod, {"runc"}, {"pod"}, "crun"},
      {"that is no gVisor", pod, {"gvisor"}, {}, "", "", "'default' is not approved"},
      {"an unlisted mode", bridged, {}, {"none"}, "", "", "'bridge' is not approved"},
      {"a network by its name", bridged, {}, {"shop_default"}, "", "shop_default"},
      {"one network of two", on_two, {}, {"a"}, "", "", "'bridge' is not approved"},
      {"a network that is only named so", misnamed, {}, {"internal"}, "", "", "is not approved"},
      {"an untrue runtime", bridged, {}, {}, "gvisor", "", "declared as 'gvisor'"},
      {"an untrue mode", bridged, {}, {}, "", "none", "docker reports 'bridge'"},
      {"an untrue mode that is listed", bridged, {}, {"none"}, "", "none", "declared as 'none'"},
  };
  for (const auto& row : cases) {
    const Plan plan{
        .runtime = row.declared_runtime,
        .network_mode = row.declared_mode,
        .container = row.facts,
        .policy = {.approved_runtimes = row.runtimes, .approved_network_modes = row.modes}};
    const auto found = join(violations_of(plan));
    EXPECT_EQ(found.empty(), row.violation.empty()) << row.name << ": " << found;
    EXPECT_THAT(found, testing::HasSubstr(row.violation)) << row.name;
    EXPECT_THAT(shortcomings_of(plan), testing::IsEmpty()) << row.name;
  }
}

TEST(ContainerFacts, OfAContainerThatHasGoneFailNothing) {
  const Plan plan{.container = ContainerFacts{.obstacle = "It is gone."},
                  .policy = {.approved_runtimes = {"gvisor"}, .approved_network_modes = {"none"}}};
  EXPECT_THAT(violations_of(plan), testing::IsEmpty());
  EXPECT_EQ(shortcomings_of(plan), Names{"It is gone."});
}

}  // namespace
}  // namespace canary
