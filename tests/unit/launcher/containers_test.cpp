#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "launcher/containers/container.hpp"
#include "launcher/containers/engine_records.hpp"
#include "launcher/containers/pod_records.hpp"

namespace canary {
namespace {

TEST(EngineRecords, GiveTheModeByWhatTheContainerIsAttachedTo) {
  const InspectedNetwork open{"bridge"};
  const InspectedNetwork closed{"bridge", true};
  const struct {
    bool is_podman;
    std::string started_as;
    std::vector<InspectedNetwork> networks;
    std::string_view expected;
  } cases[] = {
      {false, "default", {open}, "bridge"},
      {false, "default", {}, "none"},
      {false, "none", {open}, "bridge"},
      {false, "host", {}, "host"},
      {false, "inner", {closed, closed}, "internal"},
      {false, "inner", {closed, {"macvlan"}}, "macvlan"},
      {true, "bridge", {closed}, "internal"},
      {true, "slirp4netns:mtu=1500", {}, "slirp4netns"},
      {true, "ns:/run/netns/x", {}, "ns"},
  };
  for (const auto& row : cases) {
    const InspectedContainer one{.is_podman = row.is_podman, .network_mode = row.started_as};
    EXPECT_EQ(facts_of(one, one, row.networks).network_mode, row.expected) << row.started_as;
  }
}

TEST(EngineRecords, GiveAHelperWhatTheContainerNeedsToReadIt) {
  const auto container = from_json<InspectedContainer>(R"({
      "Id": "abc", "Config": {"User": "app", "Volumes": {"/data": {}}},
      "HostConfig": {"Runtime": "runc", "UsernsMode": "host", "Privileged": true,
                     "SecurityOpt": ["apparmor=strict", "seccomp=unconfined"]}})");
  const auto options = helper_options(container);
  EXPECT_THAT(options, testing::IsSupersetOf({"--pid=container:abc", "--user=app", "--userns=host",
                                              "--security-opt=apparmor=strict", "--tmpfs=/data",
                                              "--network=none", "--cap-drop=ALL"}));
  EXPECT_THAT(options, testing::Each(testing::Not(testing::ContainsRegex("seccomp|privileged"))));
  EXPECT_TRUE(facts_of(container, container, {}).privileged);
}

TEST(EngineRecords, GiveTheContainersOwnTcpPorts) {
  EXPECT_EQ(tcp_ports_in("0.0.0.0:80->8080/tcp, :::53->53/udp\n\n9000-9001/tcp\n").ranges(),
            (Words{"8080", "9000-9001"}));
}

TEST(PodRecords, GuessTheIdentityFromTheMostExactSource) {
  const struct {
    std::string_view pod, container, status;
    Identity expected;
  } cases[] = {
      {"", "", "", {65532, 65532}},
      {R"("runAsUser": 1000)", "", "", {1000, 0}},
      {R"("runAsUser": 1000, "runAsGroup": 5)", R"("runAsUser": 0)", "", {0, 5}},
      {R"("runAsUser": 1000)", "", R"("uid": 1000, "gid": 100)", {1000, 100}},
  };
  for (const auto& row : cases) {
    const auto pod = from_json<Pod>(fmt::format(
        R"({{"spec": {{"securityContext": {{{}}}, "containers": [{{"name": "a", "securityContext": {{{}}}}}]}},
             "status": {{"containerStatuses": [{{"name": "a", "user": {{"linux": {{{}}}}}}}]}}}})",
        row.pod, row.container, row.status));
    EXPECT_EQ(likely_identity(pod, pod.choose("")), row.expected) << row.pod;
  }
}

TEST(PodRecords, ChooseNoContainerByChance) {
  Pod pod{.containers = {{"proxy"}, {"agent"}}, .init_containers = {{"gate"}}};
  EXPECT_THROW(static_cast<void>(pod.choose("")), std::runtime_error);
  EXPECT_THROW(static_cast<void>(pod.choose("agnt")), std::runtime_error);
  EXPECT_EQ(pod.choose("gate").name, "gate");
  pod.annotations["kubectl.kubernetes.io/default-container"] = "agent";
  EXPECT_EQ(pod.choose("").name, "agent");
}

TEST(Container, KeepsAsManyNeighboursAsARunMayTry) {
  Words addresses{"", "10.1.0.0", "10.1.0.1", "no address"};
  for (int i = 0; i < 600; ++i) addresses.push_back(fmt::format("10.1.{}.{}", i / 256, i % 256));
  Container container;
  container.set_neighbours(addresses, {"10.1.0.1"});
  EXPECT_EQ(container.neighbours.size(), 512);
  EXPECT_EQ(container.neighbours.at(1), "10.1.0.2");
  EXPECT_EQ(container.facts.neighbours_left_out, 87);
}

TEST(SharedProbe, IsReadOnlyFromAWholeLine) {
  const auto shared = SharedProbe::parse("#canary: sharing 17 0:0 5:6", "/probe");
  ASSERT_TRUE(shared.has_value());
  EXPECT_EQ(shared->path, "/proc/17/root/probe");
  EXPECT_EQ(shared->owners, (Words{"0:0", "5:6"}));
  for (const char* line : {"", "sharing 17", "#canary: sharing ", "#canary: sharing ../1"})
    EXPECT_FALSE(SharedProbe::parse(line, "/probe").has_value()) << line;
}

}  // namespace
}  // namespace canary
