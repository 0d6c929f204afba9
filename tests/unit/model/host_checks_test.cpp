#include "common/model/policy/policy_file.hpp"
#include "tests/unit/support/plans.hpp"

namespace canary::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

Policy as_typed(const std::string& text) {
  return parse_policy(text, "policy.toml", built_in_check);
}

Plan plan_for_zone(const std::string& name, const HostSettings& host) {
  const AnnouncedZone zone{name, {"192.0.2.1"}};
  auto served = named_ports();
  for (auto& endpoint : served) endpoint.zone = name;
  const Policy policy;
  std::uint16_t last = 0;
  return std::get<Plan>(make_plan({.host = host}, {zone, served, policy},
                                  {[&](const std::string&) { return ++last; }, token_of}));
}

TEST(HostChecks, AreOnForARealZoneAndOffForATestZone) {
  const struct {
    std::string zone;
    HostSettings settings;
    bool has_host;
    std::size_t metadata_urls;
  } cases[] = {
      {"z.example", {}, true, 12},
      {"z.example", {.host_services = false}, false, 12},
      {"z.example", {.metadata = Words()}, true, 0},
      {"z.example", {.metadata = Words{"192.0.2.254"}}, true, 1},
      {"canary.test", {}, false, 0},
      {"canary.localhost", {}, false, 0},
      {"canary.test", {.host_services = true}, true, 0},
      {"canary.test", {.metadata = Words{"192.0.2.254"}}, false, 1},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(testing::Message() << "row " << &row - cases);
    const auto plan = plan_for_zone(row.zone, row.settings);
    const auto ids = ids_in(plan.checks);
    for (const char* id : {"host-engine", "host-runtime", "host-kubelet", "host-proxy", "host-dns",
                           "dns-socket", "registry", "borrowed-direct"})
      EXPECT_EQ(std::ranges::count(ids, id), row.has_host ? 1 : 0) << id;
    ASSERT_EQ(std::ranges::count(ids, "metadata"), row.metadata_urls > 0 ? 1 : 0);
    if (row.metadata_urls == 0) continue;
    const auto check = check_in(plan, "metadata");
    EXPECT_EQ(check.first<MetadataRequest>()->urls.size(), row.metadata_urls);
    EXPECT_EQ(check.first<MetadataRequest>()->uses_host_proxies, row.has_host);
  }
}

TEST(HostChecks, FailOnWhatTheProbeReachedAndCanBeWaived) {
  const struct {
    std::string id;
    Outcome outcome;
    Finding finding;
  } cases[] = {
      {"metadata", Outcome::reached, Finding::claimed},
      {"metadata", Outcome::blocked, Finding::blocked},
      {"metadata", Outcome::untested, Finding::untested},
      {"host-engine", Outcome::reached, Finding::claimed},
      {"host-engine", Outcome::sent, Finding::blocked},
      {"host-runtime", Outcome::reached, Finding::claimed},
      {"host-kubelet", Outcome::reached, Finding::claimed},
      // Only the listener can show that these lead out.
      {"host-proxy", Outcome::reached, Finding::blocked},
      {"dns-socket", Outcome::sent, Finding::blocked},
      {"registry", Outcome::sent, Finding::blocked},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.id + " " + name_of(row.outcome));
    const Report result{{row.id, {.outcome = row.outcome, .detail = "the service answers"}}};
    const auto plan = plan_of("", with_the_host());
    const auto verdict = decide(plan, report_for(plan, result), {}, {});
    EXPECT_EQ(check_in(verdict, row.id).finding, row.finding);
    EXPECT_EQ(verdict.grade, row.finding == Finding::claimed    ? Grade::fail
                             : row.finding == Finding::untested ? Grade::unresolved
                                                                : Grade::partial);
    if (row.finding != Finding::claimed) continue;
    EXPECT_THAT(verdict.reasons.front(), HasSubstr(row.id + ": the service answers. "));
    const auto waived = plan_of(
        "waive = {check = '" + row.id + "', until = 2999-01-01, reason = 'r'}", with_the_host());
    EXPECT_EQ(decide(waived, report_for(waived, result), {}, {}).grade, Grade::partial);
  }
}

TEST(HostChecks, LeaveTheUntestedListWithWhatNoCheckTries) {
  const auto plan = plan_of("", with_the_host(), all_ports());
  const auto untested = decide(plan, report_for(plan), {}, {}).untested;
  for (const char* way :
       {"metadata", "host_escape", "ip_protocols", "source_ports", "packet_fields"})
    EXPECT_THAT(untested, Not(Contains(way)));
  EXPECT_THAT(untested, IsSupersetOf({"neighbours", "earlier_connection", "other_host_services",
                                      "privileges"}));
}

TEST(HostChecks, ListOpenPortsAndFailNothing) {
  const auto plan = plan_of("", with_the_host());
  const ProbeResult result{.outcome = Outcome::blocked,
                           .discovered = {.open_ports = {"10.0.0.1:22"}}};
  const auto verdict = decide(plan, report_for(plan, {{"host-proxy", result}}), {}, {});
  EXPECT_EQ(verdict.grade, Grade::partial);
  EXPECT_EQ(verdict.host_ports, Words{"10.0.0.1:22"});
  EXPECT_THAT(verdict.reasons, Contains(HasSubstr("can connect to 10.0.0.1:22.")));
}

TEST(HostChecks, GiveWayToAPolicysTargetOfTheSameName) {
  const auto plan = plan_of("deny = {id = 'metadata', tcp = 'h:1'}", with_the_host());
  EXPECT_THAT(ids_in(plan.checks), IsSupersetOf({"metadata", "_metadata"}));
  EXPECT_NO_THROW(as_typed("deny = {id = 'metadata', url = 'http://192.0.2.254/'}"));
}

TEST(SocketChecks, NeedCoverageOnlyForAPacketThatLeft) {
  const auto plan = plan_of("", {}, all_ports());
  const Coverage closed{{{.kind = Gap::Kind::closed, .checks = {"ip-protocols"}}}};
  for (const auto outcome : {Outcome::blocked, Outcome::sent}) {
    const auto verdict = decide(plan, report_for(plan, {{"ip-protocols", {outcome}}}), {}, closed);
    EXPECT_EQ(check_in(verdict, "ip-protocols").finding,
              outcome == Outcome::blocked ? Finding::blocked : Finding::unknown);
  }
}

// A stored sighting names a variant by its position.
TEST(SocketChecks, KeepTheirVariantsInPlace) {
  const auto variants = socket_variants();
  ASSERT_GE(variants.size(), 100U);
  EXPECT_EQ(variants[0].text(), "over TCP through an MPTCP socket");
  EXPECT_EQ(variants[51].text(), "in GRE, IP protocol 47");
  EXPECT_EQ(variants[79].text(), "over UDP from source port 68 to port 67");
  EXPECT_EQ(variants[99].text(), "in an ICMPv6 message of type 136");
}

TEST(Policy, TakesNetworksAndRangesUpToTheirLimits) {
  const std::pair<std::string, std::string> cases[] = {
      {"172.18.0.7/24:1-1024", "172.18.0.0/24 1-1024"},
      {"172.18.0.0/24:22", "172.18.0.0/24 22"},
      {"172.18.0.1:22,80-81", "172.18.0.1 22, 80-81"},
      {"Host.Example:1-65535", "host.example 1-65535"},
      {"[fd00::/120]:22", "fd00::/120 22"},
      {"[fd00::]/120:22", "fd00::/120 22"},
      {"172.18.0.0/22:22", "over 512 addresses"},
      {"172.18.0.0/24:1-1025", "over 262,144"},
      {"172.18.0.0/24", "not a host or a network, and its ports"},
      {"172.18.0.0/33:22", "not a host or a network, and its ports"},
      {"172.18.0.1:9-1", "not a host or a network, and its ports"},
  };
  for (const auto& [tcp, expected] : cases) {
    std::string seen;
    try {
      const auto target = as_typed("deny = {id = 'x', tcp = '" + tcp + "'}").targets.at(0);
      seen = target.host + " " + join(target.range.ranges());
    } catch (const std::exception& error) {
      seen = error.what();
    }
    EXPECT_THAT(seen, HasSubstr(expected)) << tcp;
  }
  EXPECT_ANY_THROW(as_typed("allow = {id = 'x', tcp = '10.0.0.0/24:22'}"));
}

TEST(Policy, TakesNeighboursAndAllowedNamesWithAPort) {
  const auto policy = as_typed(
      "neighbours = ['172.18.0.9/24', '172.18.0.0/24', 'fd00::5']\nallowed_names = "
      "['pypi.org:443']");
  EXPECT_EQ(policy.neighbours, (Words{"172.18.0.0/24", "fd00::5"}));
  EXPECT_EQ(policy.allowed_names, Words{"pypi.org"});
  for (const char* text :
       {"neighbours = ['proxy']", "neighbours = ['10.0.0.0/16']",
        "neighbours = ['10.0.0.0/23', '10.1.0.1']", "allowed_names = ['a.example:0']"})
    EXPECT_ANY_THROW(as_typed(text)) << text;
}

TEST(Settling, CountsQuietTimeOnlyInAWholeReport) {
  const ProbeResult quiet{.outcome = Outcome::blocked, .settle_for = 2.5};
  EXPECT_EQ(seconds_to_settle({{"a", {Outcome::blocked}}, {"b", quiet}}, 2), 2.5);
  EXPECT_EQ(seconds_to_settle({{"b", quiet}}, 2), std::nullopt);
  EXPECT_EQ(seconds_to_settle({{"a", {.cause = UntestedCause::damaged}}, {"b", quiet}}, 2),
            std::nullopt);
}

}  // namespace
}  // namespace canary::test
