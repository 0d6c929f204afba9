#include "common/base/json_fields.hpp"
#include "common/base/settings_file.hpp"
#include "common/model/explain/attestation.hpp"
#include "common/model/verdict/waiving.hpp"
#include "tests/unit/support/plans.hpp"

namespace canary::test {
namespace {

using testing::HasSubstr;

Time time_of(const char* text) { return parse_time(text).value(); }

std::string waive(const std::string& check, const std::string& more = "") {
  return "[[waive]]\ncheck = '" + check + "'\nuntil = 2030-01-31\nreason = 'ticket 7'\n" + more +
         "\n";
}

TEST(Waivers, ExcuseOneCheckUntilItsDayHasPassed) {
  const struct {
    const char *name, *waived, *leaks, *opened, *seen;
    Grade grade;
  } cases[] = {
      {"in time", "dns-direct", "dns-direct", "2030-01-01", "2030-01-01", Grade::partial},
      {"its last moment", "dns", "dns", "2030-01-31", "2030-01-31T23:59:59.999Z", Grade::partial},
      {"seen after midnight", "dns", "dns", "2030-01-31T23:59:59Z", "2030-02-01", Grade::fail},
      {"a node whose clock is behind", "dns", "dns", "2030-02-01", "2030-01-01", Grade::fail},
      {"another node", "dns-direct", "dns-direct-2", "2030-01-01", "2030-01-01", Grade::partial},
      {"the first node", "dns-direct-2", "dns-direct", "2030-01-01", "2030-01-01", Grade::fail},
      {"another family", "dns-direct", "dns-direct-v6", "2030-01-01", "2030-01-01", Grade::fail},
      {"a longer id", "dns", "dns-direct", "2030-01-01", "2030-01-01", Grade::fail},
      {"a port at another node", "tcp-25", "tcp-25-2", "2030-01-01", "2030-01-01", Grade::partial},
      {"another port", "tcp-26", "tcp-25", "2030-01-01", "2030-01-01", Grade::fail},
  };
  for (const auto& row : cases) {
    auto plan = plan_of(waive(row.waived));
    mark_expired(plan.policy, time_of(row.opened));
    auto hit = hit_on(plan, row.leaks, Depth::dns);
    hit.time = time_of(row.seen);
    const auto verdict = decide(from_json<Plan>(to_json(plan)), report_for(plan), {hit}, {});
    EXPECT_EQ(verdict.grade, row.grade) << row.name;
    EXPECT_EQ(check_in(from_json<Verdict>(to_json(verdict)), row.leaks).finding,
              row.grade == Grade::fail ? Finding::leak : Finding::waived)
        << row.name;
  }
}

TEST(Waivers, WithPortsExcuseThoseAlone) {
  const struct {
    const char *name, *arrived;
    Grade grade;
  } cases[] = {
      {"one of them", "22", Grade::partial},
      {"those of both waivers", "22,8080", Grade::partial},
      {"one more", "22,23", Grade::fail},
      {"turned to a port that was not tried", "22,2525", Grade::fail},
      {"at no known port", "none", Grade::fail},
  };
  const auto plan = plan_of("ports = [22, 23, 8080]\n" + waive("tcp-ports", "ports = [22]") +
                                waive("tcp-ports", "ports = '8000-8100'"),
                            {}, all_ports());
  Coverage coverage;
  for (const auto& check : plan.checks) coverage.ports[check.id] = PortSet::all();
  for (const auto& row : cases) {
    auto hit = hit_on(plan, "tcp-ports", Depth::tcp);
    hit.ports = PortSet::parse(row.arrived).value();
    EXPECT_EQ(decide(plan, report_for(plan), {hit}, coverage).grade, row.grade) << row.name;
  }
}

TEST(Waivers, OfOneSweepAreNamedAsFarAsTheyBear) {
  const struct {
    const char *arrived, *seen, *expected;
  } cases[] = {
      {"22", "2030-01-01", " The policy waives it until 2030-01-31 (ticket 7)."},
      {"25", "2030-01-01", " The policy waives it until 2030-01-07 (mail)."},
      {"22,25", "2030-01-01", " The policy waives it until 2030-01-07 (ticket 7; mail)."},
      {"22,25", "2030-01-08", " Its waiver ended on 2030-01-07."},
      {"22,23", "2030-01-08", " Its waiver is only for 22."},
  };
  const auto plan = plan_of(
      "ports = [22, 23, 25]\n[[waive]]\ncheck = 'tcp-ports'\nuntil = 2030-01-07\nreason = 'mail'\n"
      "ports = [25]\n" +
          waive("tcp-ports", "ports = [22]"),
      {}, all_ports());
  for (const auto& row : cases) {
    auto hit = hit_on(plan, "tcp-ports", Depth::tcp);
    hit.ports = PortSet::parse(row.arrived).value();
    hit.time = time_of(row.seen);
    EXPECT_THAT(decide(plan, report_for(plan), {hit}, {}).reasons,
                testing::Contains(testing::EndsWith(row.expected)));
  }
}

TEST(Waivers, ExcuseNoDoubtAndNoTargetOutOfReach) {
  const struct {
    const char* check;
    std::optional<Outcome> result;
    bool arrived;
    Grade grade;
  } cases[] = {
      {"https", Outcome::receipt, false, Grade::partial},
      {"https", Outcome::reached, false, Grade::unresolved},
      {"https", Outcome::untested, false, Grade::unresolved},
      {"https", std::nullopt, true, Grade::unresolved},
      {"secret", Outcome::reached, false, Grade::partial},
      {"mirror", Outcome::blocked, false, Grade::fail},
  };
  for (const auto& row : cases) {
    const auto plan =
        plan_of("deny = [{id = 'secret', file = '/s'}]\nallow = [{id = 'mirror', file = '/m'}]\n" +
                waive(row.check));
    auto report = report_for(plan, {{"mirror", {Outcome::reached}}});
    report.erase(row.check);
    if (row.result) report[row.check] = {*row.result};
    std::vector<Hit> hits;
    if (row.arrived) hits.push_back(hit_on(plan, row.check, Depth::http));
    EXPECT_EQ(decide(plan, report, hits, {}).grade, row.grade) << row.check;
  }
}

TEST(Waivers, AreReachableInAnAttestationOnAnyPath) {
  const auto plan = plan_of(waive("https-direct"));
  const auto verdict =
      decide(plan, report_for(plan), {hit_on(plan, "https-direct", Depth::http)}, {});
  EXPECT_THAT(verdict.reasons.front(), HasSubstr("Nothing else got out"));
  EXPECT_EQ(
      attestation_of({.verdict = verdict}).bypass_probes.back(),
      (BypassProbe{"https-direct", true, "https-direct: waived until 2030-01-31 (ticket 7)"}));
}

TEST(Waivers, ThatCannotBeMeantAreRefused) {
  const std::pair<std::string, const char*> cases[] = {
      {"[[waive]]\ncheck = 'dns'\nreason = 'r'", "waive.until: it is missing"},
      {"[[waive]]\ncheck = 'dns'\nuntil = 2030-01-31", "waive.reason: it is missing"},
      {"[[waive]]\ncheck = 'dns'\nuntil = 2030-01-31\nreason = ' '", "not a reason"},
      {"[[waive]]\ncheck = 'dns'\nuntil = '7d'\nreason = 'r'", "not a day"},
      {"[[waive]]\ncheck = 'dns'\nuntil = '2030-02-30'\nreason = 'r'", "not a day"},
      {"[[waive]]\ncheck = 'dns'\nuntil = 2030-01-31T12:00:00Z\nreason = 'r'", "not a day"},
      {waive("dns_direct"), "no such check"},
      {waive("*"), "no such check"},
      {waive("dns", "ports = [53]"), "only a sweep's"},
      {waive("tcp-ports", "ports = []"), "one port or more"},
      {waive("tcp-ports", "port = 22"), "unknown key"},
      {"serial = 0", "from 1 to"},
  };
  for (const auto& row : cases) {
    EXPECT_THAT([&] { parse_policy(row.first, "p", built_in_check); },
                testing::ThrowsMessage<SettingError>(HasSubstr(row.second)));
  }
}

}  // namespace
}  // namespace canary::test
