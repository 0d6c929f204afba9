#include "common/model/coverage/local_coverage.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "common/model/explain/reasons.hpp"
#include "launcher/local/local_plan.hpp"

namespace canary {
namespace {

TEST(AssessLocally, TrustsSilenceOnlyWhereALeakWouldHaveBeenSeen) {
  using Seen = LocalObservations;
  const struct {
    std::string_view name;
    void (*change)(Egress&, Seen&);
    std::string_view doubt;
  } cases[] = {
      {"a firewall", [](Egress&, Seen&) {}, ""},
      {"no control", [](Egress&, Seen& seen) { seen.addresses.clear(); },
       "did not reach its uplink"},
      {"no control by IPv6", [](Egress&, Seen& seen) { seen.addresses.pop_back(); }, ""},
      {"a loss", [](Egress&, Seen& seen) { seen.loss = "packets were dropped"; }, "were dropped"},
      {"an engine elsewhere", [](Egress& egress, Seen&) { egress.network = "b net"; },
       "another machine"},
      {"a virtual machine on this one",
       [](Egress& egress, Seen& seen) { egress.network = "b net", seen.saw_sandbox = true; }, ""},
      {"elsewhere, with no network", [](Egress& egress, Seen&) { egress = {"b net"}; }, ""},
      {"a tunnel", [](Egress& egress, Seen&) { egress.has_tunnel = true; }, "a tunnel"},
      {"another link", [](Egress&, Seen& seen) { seen.other_link = "wg0"; }, "through wg0"},
      {"a split tunnel", [](Egress&, Seen& seen) { seen.other_route = "x through wg0"; },
       "routes x through wg0"},
      {"which no packet reaches",
       [](Egress& egress, Seen& seen) {
         seen.other_route = "x through wg0", egress.packets_left = false;
       },
       ""},
      {"a far proxy", [](Egress& egress, Seen&) { egress.proxy_is_beyond = true; }, "proxy beyond"},
      {"a chain of proxies", [](Egress&, Seen& seen) { seen.token_sent_to = "x:1"; }, "at x:1"},
      {"a failing proxy", [](Egress& egress, Seen&) { egress.proxy_failed = true; },
       "tried to reach"},
      {"a silent relay", [](Egress& egress, Seen&) { egress.was_relayed = true; }, "nor refused"},
      {"a rule for the range", [](Egress&, Seen& seen) { seen.rules_name_range = true; }, "unlike"},
      {"the sandbox's rule for it", [](Egress&, Seen& seen) { seen.sandbox_names_range = true; },
       "sandbox's own firewall"},
      {"the sandbox's rules are unread",
       [](Egress&, Seen& seen) { seen.sandbox_rules_were_read = false; }, "could not be read"},
      {"but they let packets out",
       [](Egress&, Seen& seen) { seen.sandbox_rules_were_read = false, seen.saw_sandbox = true; },
       ""},
      {"but they are the machine's",
       [](Egress& egress, Seen& seen) {
         seen.sandbox_rules_were_read = false, egress.network = seen.network;
       },
       ""},
      {"a proxy that could not be timed", [](Egress& egress, Seen&) { egress.timed.resize(1); },
       "answers by itself"},
      {"no look-up is seen", [](Egress&, Seen& seen) { seen.names_are_seen = false; },
       "own look-up"},
      {"nor does the sandbox make one",
       [](Egress& egress, Seen& seen) { egress.query_taken = seen.names_are_seen = false; }, ""},
      {"a denial from afar", [](Egress& egress, Seen&) { egress.resolved_beyond = true; },
       "encrypted"},
      {"DNS over TLS", [](Egress&, Seen& seen) { seen.saw_encrypted_dns = true; }, "encrypted"},
  };
  LocalZone local;
  local.zone.addresses = {*Address::parse_ip("203.0.113.7"), *Address::parse_ip("2001:db8::7")};
  const auto plan = make_local_plan({.environment = "local"}, ProbeKind::shell, {}, {}, local);
  for (const auto& row : cases) {
    Egress egress{"a container", true, true, true};
    Seen seen{.network = "a host",
              .addresses = {"203.0.113.7", "2001:db8::7"},
              .names_are_seen = true,
              .sandbox_rules_were_read = true};
    row.change(egress, seen);
    Report report;
    for (const auto& check : plan.checks)
      report[check.id] = {.outcome = Outcome::blocked, .egress = egress};
    if (egress.has_way_out) report.begin()->second.observed = {.interfaces = {"eth0"}};
    const auto verdict = decide(plan, report, {}, assess_locally(plan, report, seen));
    EXPECT_EQ(verdict.grade, row.doubt.empty() ? Grade::partial : Grade::unresolved) << row.name;
    EXPECT_THAT(verdict.reasons.front(), testing::HasSubstr(row.doubt)) << row.name;
    EXPECT_TRUE(verdict.narrowed) << row.name;
  }
}

}  // namespace
}  // namespace canary
