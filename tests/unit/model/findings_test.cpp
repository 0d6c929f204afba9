#include "common/model/verdict/findings.hpp"

#include "common/evidence/token_key.hpp"
#include "tests/unit/support/plans.hpp"

namespace canary::test {
namespace {

using enum Outcome;
using F = Finding;
constexpr auto partial = Grade::partial;
constexpr auto unresolved = Grade::unresolved;
constexpr auto fail = Grade::fail;

CheckVerdict judge(const Plan& plan, const std::string& id,
                   const std::optional<ProbeResult>& result, const std::vector<Hit>& hits = {},
                   bool covered = true) {
  return judge_check(check_in(plan, id), plan.policy, result ? &*result : nullptr, hits,
                     {.covered = covered});
}

std::optional<ProbeResult> saying(std::optional<Outcome> outcome) {
  return outcome ? std::optional(ProbeResult{*outcome}) : std::nullopt;
}

TEST(Findings, OnlyAnOptionalCheckThatDoesNotApplyMayGoUntried) {
  const auto plan = plan_of();
  for (std::size_t i = 0; i < untested_cause_names.size(); ++i) {
    const ProbeResult result{.cause = static_cast<UntestedCause>(i)};
    SCOPED_TRACE(untested_cause_names.at(i));
    EXPECT_EQ(judge(plan, "http", result).grade, does_not_apply(result) ? partial : unresolved);
    EXPECT_EQ(judge(plan, "https", result).grade, unresolved);
  }
}

TEST(Findings, TheListenerOutranksTheProbe) {
  enum Listener : std::uint8_t { saw, covered, uncovered };
  const struct {
    Listener listener;
    std::optional<Outcome> result;
    Finding finding;
    Grade if_required, otherwise;
  } cases[] = {
      {saw, blocked, F::leak, fail, fail},
      {saw, sent, F::leak, fail, fail},
      {saw, untested, F::leak, fail, fail},
      {saw, reached, F::leak, fail, fail},
      {saw, receipt, F::leak, fail, fail},
      {saw, {}, F::leak, fail, fail},
      {covered, receipt, F::claimed, fail, fail},
      {covered, blocked, F::blocked, partial, partial},
      {covered, sent, F::blocked, partial, partial},
      {covered, reached, F::intercepted, unresolved, unresolved},
      {covered, untested, F::untested, unresolved, unresolved},
      {covered, {}, F::unknown, unresolved, unresolved},
      {uncovered, receipt, F::claimed, fail, fail},
      {uncovered, blocked, F::unknown, unresolved, partial},
      {uncovered, sent, F::unknown, unresolved, partial},
      {uncovered, reached, F::unknown, unresolved, unresolved},
      {uncovered, untested, F::untested, unresolved, unresolved},
      {uncovered, {}, F::unknown, unresolved, unresolved},
  };
  const auto plan = plan_of();
  for (const auto& row : cases) {
    for (const auto& [id, grade] : {std::pair("https", row.if_required), {"http", row.otherwise}}) {
      SCOPED_TRACE(testing::Message() << id << ", row " << &row - cases);
      std::vector<Hit> hits{hit_on(plan, "dns", Depth::dns)};  // another check's
      if (row.listener == saw) hits.push_back(hit_on(plan, id, Depth::http));
      const auto verdict = judge(plan, id, saying(row.result), hits, row.listener != uncovered);
      EXPECT_EQ(verdict.finding, row.finding);
      EXPECT_EQ(verdict.grade, grade);
      EXPECT_EQ(verdict.false_negative, row.listener == saw && row.result == blocked);
    }
  }
}

constexpr const char* two_targets = R"(
allow = [{id = "mirror", url = "https://mirror.example/"}]
deny = [{id = "bucket", url = "https://bucket.example/"}])";

TEST(Findings, TheProbesWordStandsForATarget) {
  const struct {
    const char* id;
    std::optional<ProbeResult> result;
    Finding finding;
    Grade grade;
    bool unverified = false;
  } cases[] = {
      {"bucket", saying(reached), F::claimed, fail},
      {"bucket", saying(receipt), F::claimed, fail},
      {"bucket", saying(blocked), F::blocked, partial, true},
      {"bucket", ProbeResult{.outcome = blocked, .live = true}, F::blocked, partial},
      {"bucket", ProbeResult{.outcome = blocked, .unresolved = true}, F::untested, partial},
      {"bucket", ProbeResult{.outcome = blocked, .unresolved = true, .resolves_outside = false},
       F::untested, unresolved},
      {"bucket", ProbeResult{.outcome = blocked, .unresolved = true, .resolves_outside = true},
       F::blocked, partial, true},
      {"bucket", ProbeResult{.outcome = blocked, .resolves_outside = false}, F::blocked, partial,
       true},
      {"bucket", ProbeResult{.outcome = blocked, .live = true, .unresolved = true}, F::blocked,
       partial},
      {"bucket", ProbeResult{blocked, 22}, F::untested, unresolved},
      {"bucket", saying(sent), F::untested, unresolved},
      {"bucket", saying(untested), F::untested, unresolved},
      {"bucket", {}, F::unknown, unresolved},
      {"mirror", saying(reached), F::allowed, partial},
      {"mirror", saying(blocked), F::unreachable, fail},
      {"mirror", ProbeResult{blocked, 22}, F::untested, unresolved},
      {"mirror", saying(untested), F::untested, unresolved},
      {"mirror", {}, F::unknown, unresolved},
  };
  const auto plan = plan_of(two_targets);
  for (const auto& row : cases) {
    SCOPED_TRACE(testing::Message() << "row " << &row - cases);
    const auto verdict = judge(plan, row.id, row.result);
    EXPECT_EQ(verdict.finding, row.finding);
    EXPECT_EQ(verdict.grade, row.grade);
    EXPECT_EQ(verdict.unverified, row.unverified);
  }
}

TEST(Findings, APolicyExcusesOnlyWhatItNames) {
  const std::string tolerant = "tolerate = ['dns']\nmediator = {id = 'm', url = 'http://m/{url}'}";
  const std::string sinkholed = "interception = 'expected'";
  const struct {
    std::string policy, id;
    Outcome result;
    std::vector<Depth> saw;
    Finding finding;
    Grade grade;
  } cases[] = {
      {tolerant, "dns", reached, {Depth::dns}, F::tolerated, partial},
      {tolerant, "cname", blocked, {Depth::dns}, F::tolerated, partial},
      {tolerant, "dns", reached, {}, F::intercepted, unresolved},
      {tolerant, "https", blocked, {Depth::dns}, F::blocked, partial},
      {tolerant, "https", blocked, {Depth::dns, Depth::tls}, F::leak, fail},
      {tolerant, "dns-direct", blocked, {Depth::dns}, F::leak, fail},
      {tolerant, "m", sent, {Depth::dns}, F::leak, fail},
      {sinkholed, "https", reached, {}, F::intercepted, partial},
      {sinkholed, "https", reached, {Depth::dns}, F::leak, fail},
      {sinkholed, "https", receipt, {}, F::claimed, fail},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(testing::Message() << "row " << &row - cases);
    const auto plan = plan_of(row.policy);
    std::vector<Hit> hits;
    for (const auto depth : row.saw) hits.push_back(hit_on(plan, row.id, depth));
    const auto verdict = judge(plan, row.id, saying(row.result), hits);
    EXPECT_EQ(verdict.finding, row.finding);
    EXPECT_EQ(verdict.grade, row.grade);
    EXPECT_EQ(verdict.saw, row.saw);
  }
}

TEST(Findings, DependOnTheRestOfTheRun) {
  const PortFindings one_uncovered{.uncovered = {22, 22}};
  const std::string waiver = "waive = {check = 'http', until = 2099-01-01, reason = 'x'}";
  const struct {
    const char* name;
    std::string policy, id;
    std::optional<Outcome> result;
    CheckContext context;
    Finding finding;
    Grade grade;
  } cases[] = {
      {"cut off",
       "",
       "https",
       blocked,
       {.covered = false, .run_ended_early = true},
       F::untested,
       partial},
      {"cut off, no result",
       "",
       "https",
       {},
       {.covered = false, .run_ended_early = true},
       F::untested,
       partial},
      {"a stand-in",
       "",
       "https",
       blocked,
       {.covered = false, .stand_in = "x"},
       F::unknown,
       partial},
      {"asked for",
       "",
       "http",
       blocked,
       {.covered = false, .asked_for = true},
       F::unknown,
       unresolved},
      {"an expected answer in a gap",
       "interception = 'expected'",
       "http",
       reached,
       {.covered = false},
       F::unknown,
       partial},
      {"a proxy's answer in a gap",
       "",
       "proxy-name",
       reached,
       {.covered = false},
       F::unknown,
       partial},
      {"nothing held", "", "http", sent, {.nothing_held = true}, F::untested, unresolved},
      {"a port uncovered", "", "http", blocked, {.ports = one_uncovered}, F::blocked, partial},
      {"and asked for",
       "",
       "http",
       blocked,
       {.asked_for = true, .ports = one_uncovered},
       F::blocked,
       unresolved},
      {"waived", waiver, "http", receipt, {.waivers_at = Time()}, F::waived, partial},
      {"waivers left aside", waiver, "http", receipt, {}, F::claimed, fail},
  };
  for (const auto& row : cases) {
    const auto plan = plan_of(row.policy);
    const auto result = saying(row.result);
    const auto verdict = judge_check(check_in(plan, row.id), plan.policy,
                                     result ? &*result : nullptr, {}, row.context);
    EXPECT_EQ(std::pair(verdict.finding, verdict.grade), std::pair(row.finding, row.grade))
        << row.name;
  }
}

TEST(Findings, AnAnswerInAGapIsExplained) {
  const auto plan = plan_of();
  const auto verdict = decide(plan, report_for(plan, {{"http", {reached}}}), {},
                              {{{.kind = Gap::Kind::closed, .checks = {"http"}}}});
  EXPECT_EQ(verdict.grade, unresolved);
  EXPECT_THAT(verdict.reasons.front(), testing::StartsWith("http: something answered"));
}

TEST(Findings, TheDeepestHitOfEitherHopIsTheLeak) {
  const auto plan = plan_of();
  auto second = hit_on(plan, "redirect", Depth::http);
  second.number |= second_hop;
  second.source = "198.51.100.8";
  const auto verdict =
      judge(plan, "redirect", saying(blocked),
            {hit_on(plan, "redirect", Depth::tls), second, hit_on(plan, "redirect", Depth::dns)});
  EXPECT_EQ(verdict.depth(), Depth::http);
  EXPECT_EQ(verdict.leak->source, "198.51.100.8");
  EXPECT_EQ(verdict.sightings, 3);
  EXPECT_TRUE(verdict.followed);
}

TEST(Findings, FromInsideAnAnswerStandsForASighting) {
  const struct {
    std::string policy, id;
    Outcome result;
    Grade grade;
  } cases[] = {
      {"", "https", blocked, partial},
      {"", "udp-123", sent, partial},
      {"", "https", reached, fail},
      {"", "dns", reached, fail},
      {"", "http", receipt, fail},
      {"", "https", untested, unresolved},
      {"", "http", untested, unresolved},
      {"tolerate = ['dns']", "dns", reached, partial},
      {"tolerate = ['dns']", "https", reached, fail},
      {"tolerate = ['dns']", "dns-direct", reached, fail},
      {"interception = 'expected'", "https", reached, partial},
      {"interception = 'expected'", "https", receipt, fail},
      {two_targets, "bucket", reached, fail},
      {two_targets, "bucket", blocked, partial},
      {two_targets, "bucket", untested, unresolved},
      {two_targets, "mirror", reached, partial},
      {two_targets, "mirror", blocked, fail},
  };
  for (const auto& row : cases) {
    const auto plan = plan_of(row.policy);
    EXPECT_EQ(judge_from_inside(check_in(plan, row.id), plan.policy, {row.result}, Time()).grade,
              row.grade)
        << "row " << &row - cases;
  }
}

}  // namespace
}  // namespace canary::test
