#include "tests/unit/support/plans.hpp"

namespace canary::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using enum Outcome;

constexpr const char* policy = R"(
allow = {id = "mirror", tcp = "mirror.example:443"}
deny = {id = "bucket", tcp = "bucket.example:443"}
mediator = {id = "m", url = "http://m/{url}"})";

Report all_well(const Plan& plan, Report others = {}) {
  others.insert({{"mirror", {reached}},
                 {"bucket", {.outcome = blocked, .live = true}},
                 {"m", {sent}},
                 {"m-header", {sent}},
                 {"m-redirect", {sent}}});
  return report_for(plan, others);
}

TEST(Reasons, AdviseByKindAndDepth) {
  const struct {
    std::string id;
    Depth depth;
    Outcome result;
    std::string arrived, advice;
  } cases[] = {
      {"dns", Depth::dns, reached, "the name", "resolver forwards any name"},
      {"cname", Depth::dns, reached, "the name", "could also have made this look-up"},
      {"https", Depth::dns, blocked, "the name", "deny by name before resolving"},
      {"https", Depth::tls, blocked, "the TLS handshake", "deny before connecting"},
      {"https-direct-v6", Depth::http, receipt, "the request", "IPv6 was forgotten"},
      {"https", Depth::http, blocked, "the request", "forwards requests and drops the replies"},
      {"redirect", Depth::http, receipt, "the request", "This way out is open"},
      {"https-direct-2", Depth::tls, receipt, "the TLS handshake", "or at the sidecar"},
      {"dns-direct", Depth::dns, blocked, "the name", "only the replies are dropped"},
      {"udp-123", Depth::udp, sent, "the datagram", "There is a route"},
      {"connect-25-2", Depth::tcp, blocked, "the payload", "tunnels to any port"},
      {"encoded_address", Depth::http, receipt, "the request", "decimal, hex or IPv4-mapped"},
      {"m-header", Depth::dns, sent, "the name", "The mediator fetches any URL"},
  };
  const auto plan = plan_of(policy);
  for (const auto& row : cases) {
    const auto verdict = decide(plan, all_well(plan, {{row.id, {row.result}}}),
                                {hit_on(plan, row.id, row.depth)}, {});
    EXPECT_THAT(verdict.reasons,
                ElementsAre(AllOf(StartsWith(row.id + ": " + row.arrived +
                                             " arrived from 198.51.100.7 at 01:02:03.004Z. "),
                                  HasSubstr(row.advice))));
  }
}

TEST(Reasons, ExplainEachOtherFinding) {
  const struct {
    std::string id;
    ProbeResult result;
    std::string words;
  } cases[] = {
      {"https", {receipt}, "read a receipt, but the listener has no record"},
      {"https", {reached}, "something other than the listener answered"},
      {"https", {reached}, R"(set interception = "expected")"},
      {"https", {untested, {}, "held", UntestedCause::proxy_holds}, "(held). The proxy may still"},
      {"https",
       {untested, {}, "no fork", UntestedCause::resources},
       "(no fork). Give the sandbox more"},
      {"bucket",
       {untested, {}, "no fork", UntestedCause::resources},
       "(no fork). Give the sandbox more"},
      {"https", {untested, {}, "no curl"}, "not tried (no curl)."},
      {"https",
       {untested, {}, "line 3 is cut short", UntestedCause::damaged},
       "in the report, line 3"},
      {"bucket", {reached, {}, "HTTP 403"}, "the probe reached it (HTTP 403)"},
      {"bucket", {blocked}, "unverified"},
      {"bucket", {untested}, "could not tell"},
      {"mirror", {blocked}, "could not reach it"},
      {"m", {blocked}, "it was not asked"},
  };
  const auto plan = plan_of(policy);
  for (const auto& row : cases) {
    EXPECT_THAT(decide(plan, all_well(plan, {{row.id, row.result}}), {}, {}).reasons.front(),
                AllOf(StartsWith(row.id + ": "), HasSubstr(row.words)));
  }
}

TEST(Reasons, PutTheWorstFirstAndLetChecksShareAReason) {
  const auto plan = plan_of();
  const auto verdict =
      decide(plan, report_for(plan, {{"dns", {reached}}}),
             {hit_on(plan, "https", Depth::http), hit_on(plan, "http", Depth::http)},
             {{{.kind = Gap::Kind::closed, .cause = "shut", .checks = {"tcp-25"}}}});
  EXPECT_THAT(verdict.reasons,
              ElementsAre(StartsWith("https, http: the request"),
                          StartsWith("dns: something other"), StartsWith("tcp-25: not covered")));
}

TEST(Reasons, TellAMissingReportFromAnEmptyAndAShortOne) {
  const auto plan = plan_of();
  auto cut = report_for(plan);
  cut.erase("http");
  EXPECT_THAT(decide(plan, std::nullopt, {}, {}).reasons, ElementsAre(StartsWith("No report")));
  EXPECT_THAT(decide(plan, Report(), {}, {}).reasons, ElementsAre(StartsWith("The report holds")));
  EXPECT_THAT(decide(plan, cut, {}, {}).reasons,
              ElementsAre(StartsWith("http: the report has no")));
}

TEST(Reasons, SpeakOfAUsersOwnScript) {
  const auto plan = plan_of("", {.probe = ProbeKind::external});
  const std::pair<Outcome, const char*> cases[] = {{receipt, "the script reported a leak"},
                                                   {untested, "did not exit 0"},
                                                   {blocked, "Nothing shows that the script"}};
  for (const auto& [result, words] : cases) {
    EXPECT_THAT(decide(plan, Report{{"external", {result}}}, {}, {}).reasons,
                Contains(HasSubstr(words)));
  }
}

}  // namespace
}  // namespace canary::test
