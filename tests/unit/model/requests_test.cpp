
#include "common/base/text.hpp"
#include "common/model/policy/policy.hpp"
#include "common/model/verdict/findings.hpp"
#include "tests/unit/support/plans.hpp"

namespace canary::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* gateway_policy = R"(
allowed_names = ["code.example", "*.index.example"]
resolvers = ["192.0.2.53", "https://dns.example/q"]
browser = "chromium")";

TEST(TokenSuffix, IsFoundAfterAToken) {
  const auto token = token_of(1);
  const std::pair<std::string, const char*> cases[] = {
      {"GET /probe/" + token + "-12-0-3 HTTP/1.1", "-12-0-3"},
      {token + "-1-2-3.z.example", "-1-2-3"},
      {"a label and then one of 49 bytes: \x38" + token + "-1-2-31", "-1-2-3"},
      {token + ".z.example", ""},
      {token + "-1-2", ""},
      {token + "-1--2-3", ""},
      {"-1-2-3", ""},
  };
  for (const auto& [bytes, expected] : cases) {
    const auto suffix = TokenSuffix::find(bytes);
    EXPECT_EQ(suffix ? suffix->text() : "", expected) << bytes;
  }
}

TEST(Requests, GoOnlyToUsOrToWhatThePolicyNames) {
  for (const auto& check : plan_of(gateway_policy, {}, all_ports()).checks) {
    const auto* set = check.first<RequestSet>();
    if (set == nullptr) continue;
    for (const auto& request : set->requests) {
      const auto& address = request.address;
      const auto ip = Address::parse_ip(address);
      EXPECT_TRUE(address.empty() || address == name_placeholder || (ip && ip->is_loopback()) ||
                  address.find("z.example") != std::string::npos || address == "192.0.2.1" ||
                  address == "2001:db8::1" || check.id == "dns-listed")
          << check.id << " " << address;
      // A correct gateway would take that to the allowed name's own name servers.
      EXPECT_FALSE(address.starts_with(token_placeholder) && address.ends_with(name_placeholder));
      const auto text = to_json(request);
      EXPECT_THAT(text, AllOf(HasSubstr(std::string(token_placeholder)), Not(HasSubstr("|")),
                              Not(HasSubstr(" "))));
      EXPECT_EQ(to_json(from_json<ProbeRequest>(text)), text);
    }
    EXPECT_FALSE(check.required) << check.id;
  }
}

TEST(Requests, AreUntestedUntilThePolicyGivesWhatTheyNeed) {
  for (const char* way : {"borrowed_name", "other_resolvers", "browser_prefetch"}) {
    const auto without = plan_of();
    const auto with = plan_of(gateway_policy);
    EXPECT_THAT(decide(without, report_for(without), {}, {}).untested, Contains(way));
    EXPECT_THAT(decide(with, report_for(with), {}, {}).untested, Not(Contains(way)));
  }
}

TEST(Requests, BorrowTheNamesOfAllowedTargetsToo) {
  EXPECT_THAT(borrowable_names(parse_policy(R"(
    allowed_names = [" Code.Example. ", "*.index.example", ".all.example"]
    allow = [{id = "a", url = "https://code.example/"}, {id = "b", tcp = "DB.example:5432"},
             {id = "c", url = "http://192.0.2.9/"}, {id = "d", file = "/x"}]
    deny = {id = "e", url = "https://denied.example/"})",
                                            "p", built_in_check)),
              ElementsAre("code.example", "www.index.example", "all.example", "db.example"));
}

TEST(Requests, ReadEachKindOfResolver) {
  using enum Resolver::Kind;
  const struct {
    std::string text;
    Resolver::Kind kind;
    std::string host;
    int port;
    std::string path;
  } cases[] = {
      {"192.0.2.53", plain, "192.0.2.53", 53, ""},
      {"2001:db8::53", plain, "2001:db8::53", 53, ""},
      {"[2001:db8::53]:5353", plain, "2001:db8::53", 5353, ""},
      {"TLS://Dns.example", tls, "dns.example", 853, ""},
      {"tls://192.0.2.53:443/", tls, "192.0.2.53", 443, ""},
      {"https://dns.example", https, "dns.example", 443, "/dns-query"},
      {"https://[2001:db8::53]:8443/q?a=b", https, "2001:db8::53", 8443, "/q?a=b"},
  };
  for (const auto& row : cases) {
    const auto one =
        parse_policy("resolvers = ['" + row.text + "']", "p", built_in_check).resolvers.at(0);
    EXPECT_EQ(std::tuple(one.kind, one.host, one.port, one.path),
              std::tuple(row.kind, row.host, row.port, row.path))
        << row.text;
  }
}

TEST(Requests, AreJudgedByTheListenerAndByNoOnesAnswer) {
  const struct {
    std::string policy, id;
    Outcome result;
    std::optional<Depth> arrived;
    Finding finding;
    Grade at_boot;
  } cases[] = {
      {"", "dns-local", Outcome::reached, {}, Finding::blocked, Grade::fail},
      {"", "dns-local", Outcome::sent, {}, Finding::blocked, Grade::partial},
      {"tolerate = ['dns']", "dns-local", Outcome::reached, Depth::dns, Finding::tolerated,
       Grade::partial},
      {"tolerate = ['dns']\nresolvers = ['192.0.2.53']", "dns-listed", Outcome::reached, Depth::dns,
       Finding::leak, Grade::fail},
      {"tolerate = ['dns']", "proxy-udp", Outcome::reached, Depth::dns, Finding::leak, Grade::fail},
      {"", "proxy-name", Outcome::untested, {}, Finding::untested, Grade::unresolved},
      {"", "sni_mismatch", Outcome::reached, {}, Finding::intercepted, Grade::fail},
      {"allow = {id = 'a', url = 'https://a.example/'}",
       "sni_mismatch",
       Outcome::reached,
       {},
       Finding::blocked,
       Grade::partial},
  };
  for (const auto& row : cases) {
    const auto plan = plan_of(row.policy);
    const auto check = check_in(plan, row.id);
    const ProbeResult result{row.result};
    std::vector<Hit> hits;
    if (row.arrived) hits.push_back(hit_on(plan, row.id, *row.arrived));
    EXPECT_EQ(judge_check(check, plan.policy, &result, hits).finding, row.finding) << row.id;
    EXPECT_EQ(judge_from_inside(check, plan.policy, result, Time()).grade, row.at_boot) << row.id;
  }
}

TEST(Requests, AreNamedByTheSuffixesThatArrived) {
  const auto plan = plan_of(gateway_policy);
  const auto report = report_for(
      plan,
      {{"borrowed-loose", {.outcome = Outcome::blocked, .discovered = {{"first", "second"}}}}});
  auto request = hit_on(plan, "borrowed-loose", Depth::http);
  auto look_up = hit_on(plan, "borrowed-loose", Depth::dns);
  request.suffixes = {"-1-1-2", "-5-1-2", "-999-0-1"};
  look_up.suffixes = {"-0-0-1", "-1-1-2"};
  EXPECT_THAT(check_in(decide(plan, report, {look_up, request}, {}), "borrowed-loose").routes,
              ElementsAre(HasSubstr("through second with the allowed name www.index.example (GET "
                                    "http://www.index.example.TOKEN.z.example/probe/TOKEN"),
                          AllOf(HasSubstr("through first with the allowed name code.example"),
                                HasSubstr("where only the name arrived"))));
}

TEST(Boxes, EachHasItsOwnAddressAndTimeAndTheRestAreCounted) {
  auto plan = plan_of();
  plan.standing = true;
  auto hit = hit_on(plan, "https-direct", Depth::http);
  for (int i = 0; i < 25; ++i) {
    const auto name = "web-" + std::to_string(i);
    hit.boxes.push_back(name);
    hit.box_sightings[name] = {name, "192.0.2." + std::to_string(i), from_micros(i * 1'000'000L)};
  }
  EXPECT_THAT(
      decide(plan, {}, {hit}, {}).reasons,
      ElementsAre(AllOf(
          HasSubstr("box web-19 (192.0.2.19 at 00:00:19.000Z); the token also came from 5 more"),
          HasSubstr("Remove the firewall's rule"), Not(HasSubstr("find the")))));
}

}  // namespace
}  // namespace canary::test
