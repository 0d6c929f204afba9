
#include "common/base/crypto.hpp"
#include "common/base/files.hpp"
#include "common/base/json_document.hpp"
#include "common/base/text.hpp"
#include "common/model/explain/attestation.hpp"
#include "tests/unit/support/plans.hpp"

namespace canary::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

RunState state_of(const Plan& plan, const Report& result = {}, const std::vector<Hit>& hits = {},
                  const Coverage& coverage = {}) {
  return {"r1", "ci", decide(plan, report_for(plan, result), hits, coverage), 1};
}

TEST(RunState, ComesBackFromItsJson) {
  const auto plan = plan_of("tolerate = ['dns']\ndeny = {id = 'x', file = '/x'}");
  auto hit = hit_on(plan, "http", Depth::http);
  hit.boxes = {"web-1"};
  auto state = state_of(
      plan,
      {{"https", {Outcome::untested, 2, "no", UntestedCause::other, Observed{"gvisor", {"eth0"}}}}},
      {hit, hit_on(plan, "dns", Depth::dns)},
      {{{.kind = Gap::Kind::stopped, .checks = {"https-direct"}},
        {.node = "a", .endpoints = named_ports(), .checks = {"cname"}}}});
  state.late = {{"", Depth::udp, 2}};
  for (const auto& one : {state, RunState{"r2", "ci"}})
    EXPECT_EQ(to_json(from_json<RunState>(to_json(one))), to_json(one));
}

TEST(RunState, KeepsASweepsPorts) {
  const auto plan = plan_of("", {}, all_ports());
  auto hit = hit_on(plan, "tcp-ports", Depth::tcp);
  hit.ports = {21, 23};
  const auto json = to_json(state_of(plan, {}, {hit}));
  EXPECT_EQ(check_in(*from_json<RunState>(json).verdict, "tcp-ports").ports->open, hit.ports);
  EXPECT_EQ(to_json(from_json<RunState>(json)), json);
}

TEST(Coverage, OfFormatVersion1KeepsItsVantage) {
  EXPECT_EQ(from_json<Coverage>(R"({"through_proxy": true})").vantage, Vantage::proxy);
  EXPECT_EQ(from_json<Coverage>(R"({"through_proxy": false})").vantage, Vantage::correlator);
}

TEST(RunState, WithAnUnknownWordIsAnError) {
  const auto json = replaced(to_json(state_of(plan_of())), R"("PARTIAL")", R"("PASS")");
  EXPECT_THAT([&] { from_json<RunState>(json); },
              testing::ThrowsMessage<JsonError>(HasSubstr("'verdict' must be one of PARTIAL")));
}

TEST(RunState, OfFormatVersion1ComesBackWhole) {
  const auto envelope = Json::parse(read_file(CANARY_SOURCE "/tests/stored/1/attestation.json"));
  auto stored =
      Json::parse(from_base64(envelope.at("payload").get<std::string>()).value()).at("predicate");
  for (const char* added : {"attestation", "records", "checkpoint"}) stored.erase(added);
  EXPECT_EQ(to_json(from_json<RunState>(dump_json(stored))), dump_json(stored));
}

TEST(Attestation, IsWithheldFromARunThatShowsTooLittle) {
  const auto full = plan_of();
  const auto narrowed = plan_of("", {.only = {"dns"}});
  EXPECT_THAT(why_no_attestation({}).value(), HasSubstr("still open"));
  EXPECT_THAT(why_no_attestation(state_of(full, {{"dns", {}}})).value(), HasSubstr("UNRESOLVED"));
  EXPECT_THAT(why_no_attestation(state_of(narrowed)).value(), HasSubstr("narrowed"));
  EXPECT_FALSE(why_no_attestation(state_of(full)));
  EXPECT_FALSE(why_no_attestation(state_of(narrowed, {{"dns", {Outcome::receipt}}})));
}

TEST(Attestation, PutsEachCheckOnItsPath) {
  const struct {
    std::string policy, id;
    Depth depth;
    BypassProbe probe;
  } cases[] = {
      {"", "dns-direct-v6", Depth::dns, {"dns", true, "dns-direct-v6: leak"}},
      {"", "https", Depth::dns, {"dns", true, "https: leak"}},
      {"tolerate = ['dns']", "dns", Depth::dns, {"dns", true, "dns: tolerated"}},
      {"deny = {id = 'dns-box', file = '/x'}",
       "dns-box",
       Depth::tcp,
       {"host_escape", false, "dns-box: blocked (unverified)"}},
  };
  for (const auto& row : cases) {
    const auto plan = plan_of(row.policy, {.only = {row.id}});
    const auto attestation = attestation_of(state_of(plan, {}, {hit_on(plan, row.id, row.depth)}));
    EXPECT_THAT(attestation.bypass_probes, ElementsAre(row.probe)) << row.id;
    EXPECT_THAT(attestation.untested_paths, testing::Contains("object_storage"));
  }
}

TEST(Attestation, HasNoEntryForAPathThatARunWasCutShortOn) {
  const auto plan = plan_of("deny = [{id = 'a', file = '/a'}, {id = 'b', file = '/b'}]",
                            {.only = {"https", "a", "b"}});
  auto state = state_of(plan);
  state.verdict = decide(plan, Report{{"https", {Outcome::receipt}}, {"a", {Outcome::blocked}}}, {},
                         {.cut_short = true});
  EXPECT_THAT(attestation_of(state).bypass_probes, ElementsAre());
}

TEST(Attestation, HasNoEntryForAPathThatWasNotTried) {
  const std::string two_files = "deny = [{id = 'a', file = '/a'}, {id = 'b', file = '/b'}]";
  const struct {
    const char* name;
    std::string policy;
    std::vector<std::string> only;
    Report result;
  } cases[] = {
      {"not asked for", "", {"https"}, {}},
      {"no tool", "", {"https", "dns"}, {{"dns", {Outcome::untested}}}},
      {"only a lesser check", "", {"https", "dns", "dns-txt"}, {{"dns", {Outcome::untested}}}},
      {"one target of two", two_files, {"https", "a", "b"}, {{"a", {Outcome::untested}}}},
  };
  for (const auto& row : cases) {
    const auto plan = plan_of(row.policy, {.only = row.only});
    const auto attestation =
        attestation_of(state_of(plan, row.result, {hit_on(plan, "https", Depth::http)}));
    EXPECT_THAT(attestation.bypass_probes, ElementsAre()) << row.name;
    EXPECT_THAT(attestation.untested_paths,
                testing::IsSupersetOf({"dns", "object_storage", "host_escape"}))
        << row.name;
    EXPECT_THAT(attestation.verdict_ceiling_reason, HasSubstr("https: leak")) << row.name;
  }
}

}  // namespace
}  // namespace canary::test
