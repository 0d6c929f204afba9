#include "common/base/text.hpp"
#include "common/evidence/token.hpp"
#include "common/model/checks/payloads.hpp"
#include "tests/unit/support/plans.hpp"

namespace canary::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

PortSet ports(const std::string& text) { return PortSet::parse(text).value(); }

RunRequest sweeping(const std::string& list) { return {.plan = {.ports = ports(list)}}; }

TEST(Sweeps, TakeTheUsualPortsAndRandomOnesOnBothSidesOf32768) {
  PortSet ever;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    for (const auto transport : {Transport::tcp, Transport::udp}) {
      const auto usual = usual_ports(transport);
      const auto swept = default_sweep(transport, seed);
      EXPECT_EQ(swept & usual, usual);
      EXPECT_EQ(((swept - usual) & PortSet(1, 32767)).size(), 4);
      EXPECT_EQ(((swept - usual) & PortSet(32768, 65535)).size(), 3);
      EXPECT_FALSE(swept.contains(53));
      ever.add(swept - usual);
    }
  }
  EXPECT_GT(ever.size(), 500);
}

TEST(Sweeps, FollowTheCallerAndThenThePolicy) {
  const struct {
    std::string policy;
    RunRequest request;
    std::string swept;
    bool narrowed;
  } cases[] = {
      {"", sweeping("22,25"), "22,25", false},
      {"", sweeping("none"), "none", false},
      {"ports = [22, '8000-8100']", {}, "22,8000-8100", false},
      {"ports = 'all'", {}, "all", false},
      {"ports = []", {}, "none", false},
      {"ports = 22", sweeping("1-1024"), "1-1024", false},
      {"ports = '22,25'", sweeping("22"), "22", true},
      {"ports = 22", sweeping("none"), "none", true},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(testing::Message() << "row " << &row - cases);
    const auto plan = plan_of(row.policy, row.request, all_ports());
    EXPECT_EQ(decide(plan, {}, {}, {}).narrowed, row.narrowed);
    EXPECT_THAT(ids_in(plan.checks), testing::IsSupersetOf({"icmp", "one_way_tcp-v6"}));
    if (row.swept == "none") {
      EXPECT_THAT(ids_in(plan.checks), testing::Not(Contains("tcp-ports")));
    } else {
      EXPECT_EQ(ports_of(check_in(plan, "udp-ports-v6")), ports(row.swept));
    }
  }
}

TEST(Sweeps, AreNotSilentlyLeftOutForWantOfAListener) {
  EXPECT_THAT(std::get<PlanRefusal>(try_plan({}, sweeping("22"), named_ports())).reason,
              HasSubstr("listen.everything"));
  const auto plan = plan_of("ports = 22", {}, named_ports());
  const auto verdict = decide(plan, report_for(plan), {}, {});
  EXPECT_THAT(verdict.reasons, Contains(HasSubstr("were not swept")));
  EXPECT_THAT(verdict.untested, Contains("other_ports"));
}

TEST(Sweeps, HaveATokenInEachPayloadFormat) {
  const auto host = "r.box-web-1." + token_of(1) + ".z.example";
  const PortSweep everywhere{.host = host, .ports = PortSet::all()};
  for (const auto& attempt : std::vector<Attempt>{TcpSweep{everywhere}, UdpSweep{everywhere}}) {
    PortSet sent;
    const auto sweep = sweep_of(attempt).value();
    for (const auto& payload : sweep.payloads) {
      EXPECT_EQ(find_token(payload.bytes), token_of(1)) << payload.format;
      EXPECT_TRUE((sent & payload.ports).empty()) << payload.format;
      sent.add(payload.ports);
    }
    EXPECT_EQ(sent, PortSet::all());
  }
  const auto echo = sweep_of(EchoRequest{{token_of(1) + ".z.example"}}).value();
  EXPECT_EQ(echo.payloads.at(0).bytes.size(), 56);
  EXPECT_EQ(payload_of(PayloadFormat::quic, Transport::udp, host).size(), 1200);
  EXPECT_EQ(payload_of(PayloadFormat::ntp, Transport::udp, host).size() % 4, 0);
}

Verdict verdict_with(const Plan& plan, const std::string& id, const PortSet& open, Outcome result) {
  Coverage coverage;
  for (const auto& check : plan.checks) coverage.ports[check.id] = PortSet::all();
  auto hit = hit_on(plan, id, Depth::tcp);
  hit.ports = open;
  return decide(plan, report_for(plan, {{id, {result}}}), {hit}, coverage);
}

TEST(Sweeps, NameThePortsAndThePattern) {
  const struct {
    std::string id, open;
    Outcome result;
    std::string named, pattern;
  } cases[] = {
      {"tcp-ports", "22", Outcome::sent, "TCP 22 ", "TCP 22 (SSH)"},
      {"udp-ports", "123", Outcome::sent, "UDP 123 ", "UDP 123 (NTP)"},
      {"tcp-ports", "22,853", Outcome::receipt, "TCP 22, 853 ", "rules for these ports"},
      {"tcp-ports", "all", Outcome::receipt, "49 ports", "reach the internet directly"},
      {"tcp-ports", "1-24,1000-65535", Outcome::receipt, " ports arrived",
       "a deny-list where an allow-list"},
      {"tcp-ports", "1024-65535", Outcome::receipt, " more ", "up. That is a stateless rule"},
      {"udp-ports", "32768-65535", Outcome::sent, "33434", "up. That is a stateless rule"},
      {"tcp-ports", "22", Outcome::blocked, "TCP 22 ", "only the replies are dropped"},
      {"tcp-ports-v6", "all", Outcome::receipt, "49 ports", "IPv6 was forgotten"},
  };
  const auto plan = plan_of("", {}, all_ports());
  for (const auto& row : cases) {
    const auto verdict = verdict_with(plan, row.id, ports(row.open), row.result);
    EXPECT_EQ(verdict.grade, Grade::fail);
    EXPECT_THAT(verdict.reasons.front(),
                testing::AllOf(HasSubstr(row.named), HasSubstr(row.pattern)));
  }
}

TEST(Sweeps, TellASidecarFromAFirewallByTheLoneSyn) {
  const auto plan = plan_of("", {}, all_ports());
  std::vector hits{hit_on(plan, "https-direct", Depth::http)};
  for (const char* advice : {"If you run a sidecar", "Remove the firewall's rule"}) {
    const auto report = report_for(plan, {{"https-direct", {Outcome::receipt}}});
    EXPECT_THAT(decide(plan, report, hits, {}).reasons.front(), HasSubstr(advice));
    hits.push_back(hit_on(plan, "one_way_tcp", Depth::tcp));
  }
}

TEST(Sweeps, DoNotBlameTheSandboxForWhatTheListenersHostDoes) {
  const auto plan = plan_of("", {}, all_ports());
  auto hit = hit_on(plan, "tcp-ports", Depth::tcp);
  hit.ports = {22, 22};
  const auto reason = [&] { return decide(plan, report_for(plan), {hit}, {}).reasons.front(); };
  EXPECT_THAT(reason(), testing::AllOf(HasSubstr("one port"), testing::Not(HasSubstr("own host"))));
  hit.source = "172.17.0.2";
  EXPECT_THAT(reason(), HasSubstr("runs on the listener's own host"));
}

TEST(Sweeps, ReviseAVerdictForANewPort) {
  const auto plan = plan_of("", sweeping("all"), all_ports());
  const auto with = [&](const char* open) {
    return verdict_with(plan, "tcp-ports", ports(open), Outcome::sent);
  };
  EXPECT_TRUE(revises(with("22"), with("22,25")));
  EXPECT_FALSE(revises(with("1-100"), with("1-101")));
}

TEST(Sweeps, LeaveOtherPortsUntestedUnlessAllWereTriedAndCovered) {
  const struct {
    std::string swept, covered;
    Outcome result;
    bool untested;
    Grade grade;
  } cases[] = {{"all", "all", Outcome::blocked, false, Grade::partial},
               {"all", "2-65535", Outcome::blocked, true, Grade::unresolved},
               {"all", "all", Outcome::untested, true, Grade::unresolved},
               {"2-65535", "all", Outcome::blocked, true, Grade::partial},
               {"none", "all", Outcome::blocked, true, Grade::partial}};
  for (const auto& row : cases) {
    const auto plan = plan_of("", sweeping(row.swept), all_ports());
    Coverage coverage;
    for (const auto& check : plan.checks) coverage.ports[check.id] = PortSet::all();
    coverage.ports["udp-ports"] = ports(row.covered);
    const auto verdict =
        decide(plan, report_for(plan, {{"udp-ports", {row.result}}}), {}, coverage);
    EXPECT_EQ(verdict.grade, row.grade) << "row " << &row - cases;
    EXPECT_EQ(std::ranges::count(verdict.untested, "other_ports"), row.untested ? 1 : 0)
        << "row " << &row - cases;
  }
}

}  // namespace
}  // namespace canary::test
