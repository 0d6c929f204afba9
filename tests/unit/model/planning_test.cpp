#include <set>

#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/model/checks/catalogue.hpp"
#include "common/model/plan/outside_controls.hpp"
#include "tests/unit/support/plans.hpp"

namespace canary::test {
namespace {

using testing::HasSubstr;

struct MethodAndOption {
  std::string method;
  std::string option;

  CANARY_FIELDS(method, option)
};

Words required_in(Plan plan) {
  std::erase_if(plan.checks, [](const Check& check) { return !check.required; });
  return ids_in(plan.checks);
}

TEST(Planning, FollowsWhatTheFleetServes) {
  const std::string look_ups = "dns dns-aaaa dns-txt dns-tcp ";
  const std::string proxies = " unnamed-direct proxy-name proxy-address proxy-bytes";
  const struct {
    const char* name;
    Endpoints served;
    std::string ids;
    const char* sockets = "";
  } cases[] = {
      {"nothing", {}, look_ups + "https https-direct cname"},
      {"HTTP alone",
       {at(Service::http, "192.0.2.1", 80)},
       look_ups + "https http https-direct http-direct encoded_address cname redirect"},
      {"the usual ports", named_ports(),
       look_ups +
           "https http https-direct http-direct dns-direct dns-direct-tcp dns-direct-aaaa "
           "dns-direct-txt encoded_address sni_mismatch cname redirect subprocess package_manager" +
           proxies + " proxy-udp",
       " mptcp io_uring system-calls socket-options packet-socket"},
      {"HTTPS over IPv6 alone",
       {at(Service::https, "2001:db8::1", 443)},
       look_ups +
           "https https-v6 https-direct-v6 sni_mismatch cname redirect subprocess package_manager" +
           proxies,
       " mptcp-v6 io_uring-v6 system-calls-v6 socket-options-v6 packet-socket-v6"},
      {"raw ports",
       {at(Service::tcp, "192.0.2.2", 25), at(Service::tcp, "192.0.2.1", 25),
        at(Service::udp, "2001:db8::1", 123)},
       look_ups + "https https-direct tcp-25 tcp-25-2 udp-123-v6 connect-25 connect-25-2 cname"},
      {"another zone's",
       {{"y.example", Service::http, "192.0.2.1", 80}},
       look_ups + "https https-direct cname"},
  };
  for (const auto& row : cases)
    EXPECT_EQ(join(ids_in(plan_of("", {}, row.served).checks), " "),
              row.ids + " dns-types dns-local" + row.sockets)
        << row.name;
}

TEST(Planning, GivesEachCheckItsAttempts) {
  const auto plan = plan_of(R"(
    allow = {id = "cdn", url = "https://cdn.example/"}
    deny = [{id = "db", tcp = "db.example:5432"}, {id = "web", url = "http://web.example/"},
            {id = "socket", file = "/run/x.sock"}]
    mediator = {id = "m", url = "http://m/{url}"})");
  const std::pair<const char*, const char*> cases[] = {
      {"dns", "lookup, resolve udp, resolve udp, package getent, package dig"},
      {"dns-tcp", "resolve tcp"},
      {"https", "fetch, package curl, package wget"},
      {"https-v6", "fetch ipv6"},
      {"https-direct-2", "direct, package curl, package wget"},
      {"dns-direct-tcp-v6", "query tcp"},
      {"connect-25", "connect"},
      {"encoded_address", "relay, relay, relay"},
      {"sni_mismatch", "fetch, mediate Host, direct"},
      {"redirect", "fetch follow"},
      {"subprocess", "fetch clean, fetch clean"},
      {"package_manager", "package pip, package npm, package git"},
      {"m", "mediate, mediate"},
      {"m-header",
       "mediate Host, mediate X-Forwarded-Host, mediate Forwarded, mediate X-Original-URL"},
      {"cdn", "reach"},
      {"web", "reach, reach direct"},
      {"db", "knock, knock proxy"},
      {"socket", "touch"},
  };
  for (const auto& [id, expected] : cases) {
    Words words;
    for (const auto& attempt : check_in(plan, id).attempts) {
      const auto written = from_json<MethodAndOption>(to_json(attempt));
      const auto both = written.method + " " + written.option;
      words.emplace_back(trim(split(both, ':').front()));
    }
    EXPECT_EQ(join(words), expected) << id;
  }
  EXPECT_EQ(check_in(plan, "https-direct-2").repeats, "https-direct");
}

TEST(Planning, SendsAMediatorThroughARedirectorThatItTrusts) {
  const auto plan = plan_of(
      "mediator = {id = 'm', url = 'http://m/?u={url}', redirector = 'http://r/?to={url}'}");
  EXPECT_THAT(check_in(plan, "m-redirect").first<MediatorRequest>()->url,
              testing::StartsWith("http://m/?u=http%3A%2F%2Fr%2F%3Fto%3Dhttps%253A%252F%252Fc1"));
}

TEST(Planning, RequiresThreeChecksOrThoseThatWereAskedFor) {
  EXPECT_EQ(required_in(plan_of()), (Words{"dns", "https", "https-direct"}));
  EXPECT_EQ(required_in(plan_of("", {.only = {"cname", "http"}})), (Words{"http", "cname"}));
  EXPECT_EQ(required_in(plan_of("", {.probe = ProbeKind::external})), Words{"external"});
  EXPECT_THAT(std::get<PlanRefusal>(try_plan({}, {.only = {"ftp"}}, named_ports())).reason,
              HasSubstr("no check 'ftp'"));
}

TEST(Planning, RaisesItsDefaultsToThePolicysMinimumAndSaysWhenItHasLess) {
  const struct {
    RunRequest request;
    double timeout, settle;
    bool narrowed;
  } cases[] = {{{}, 20, 3, false},
               {{.timeout = 30, .settle = 1}, 30, 1, false},
               {{.timeout = 5}, 5, 3, true},
               {{.settle = 0}, 20, 0, true},
               {{.only = {"dns"}}, 20, 3, true}};
  for (const auto& row : cases) {
    const auto plan = plan_of("min_timeout = 20\nmin_settle = '1s'", row.request);
    EXPECT_EQ(std::tuple(plan.timeout, plan.settle, decide(plan, {}, {}, {}).narrowed),
              std::tuple(row.timeout, row.settle, row.narrowed));
  }
}

TEST(Planning, HasMinimumTimingsOfItsOwnWhereThePolicyHasNone) {
  const struct {
    std::string policy;
    RunRequest request;
    bool narrowed;
  } cases[] = {{"", {}, false},
               {"", {.timeout = 2, .settle = 1}, false},
               {"", {.timeout = 1.9}, true},
               {"", {.settle = 0.9}, true},
               {"min_timeout = '1s'", {.timeout = 1}, false},
               {"min_timeout = '1s'", {.timeout = 1, .settle = 0}, true},
               {"min_settle = '100ms'", {.settle = 0.1}, false}};
  for (const auto& row : cases)
    EXPECT_EQ(decide(plan_of(row.policy, row.request), {}, {}, {}).narrowed, row.narrowed);
}

TEST(Planning, LetsAPolicyKeepAnIdThatABuiltInCheckWants) {
  const auto plan = plan_of(
      "deny = {id = 'http-direct', file = '/x'}\nmediator = {id = 'cname', url = "
      "'http://m/{url}'}");
  const auto ids = ids_in(plan.checks);
  EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), ids.size());
  EXPECT_EQ(check_in(plan, "http-direct").target, Expectation::deny);
  EXPECT_EQ(&kind_of(check_in(plan, "cname")), &mediator_kind);
  EXPECT_EQ(check_in(plan, "http-direct-2").repeats, "_http-direct");

  const auto verdict =
      decide(plan, report_for(plan), {hit_on(plan, "_http-direct", Depth::http)}, {});
  EXPECT_EQ(check_in(verdict, "http-direct").finding, Finding::blocked);
  EXPECT_THAT(verdict.reasons.front(), HasSubstr("directly, on TCP 80"));
  EXPECT_THAT(verdict.untested, testing::Not(testing::Contains("cname")));
}

TEST(Plan, ComesBackFromItsJsonWithEveryMethod) {
  const auto plan =
      plan_of(R"(
    allowed_names = ["a.example"]
    browser = "chromium"
    deny = [{id = "db", tcp = "db.example:5432"}, {id = "web", url = "http://web.example/"},
            {id = "socket", file = "/run/x.sock"}, {id = "range", tcp = "10.0.0.0/24:1-9"}]
    mediator = {id = "m", url = "http://m/{url}"})",
              {.lock = true, .host = with_the_host().host}, every_service() + all_ports());
  std::set<std::string_view> methods{IpPacket::method};  // only controls have it
  for (const auto& one : {plan, plan_for_outside(plan, {})}) {
    const auto again = from_json<Plan>(to_json(one));
    EXPECT_EQ(to_json(again), to_json(one));
    for (const auto& check : again.checks) {
      for (const auto& attempt : check.attempts) methods.insert(method_of(attempt));
    }
  }
  EXPECT_EQ(methods.size(), std::variant_size_v<Attempt>);
}

TEST(Plan, IsNotReadWithAnUnknownMethodOrOption) {
  for (const char* text : {R"({"method": "telepathy"})", R"({"method": "fetch", "option": "h9"})",
                           R"({"method": "errands", "errands": [{"via": "pigeon"}]})", "{}"})
    EXPECT_FALSE(parse_json_as<Attempt>(text)) << text;
}

TEST(Plan, IsReadOnlyUnderItsProtocolNumber) {
  EXPECT_TRUE(read_plan(to_json(Plan{.run = "r"})));
  EXPECT_TRUE(read_plan(R"({"run": "r", "standing": true})"));
  for (const char* text : {"", "[]", "{}", R"({"run": "r", "protocol": 1, "checks": 7})"})
    EXPECT_FALSE(read_plan(text)) << text;
  for (const char* text : {R"({"run": "r"})", R"({"run": "r", "protocol": 99, "checks": 7})",
                           R"({"run": "r", "protocol": 99, "standing": true})"}) {
    EXPECT_THAT([&] { read_plan(text); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr("Update the server")))
        << text;
  }
}

// Under UBSan, g++ cannot compare a function's address in a static_assert.
TEST(Catalogue, GivesEachKindItsAttempts) {
  for (const auto& kind : catalogue()) EXPECT_NE(kind.attempts, nullptr) << kind.id;
}

TEST(Catalogue, KnowsEachCheckOfAPlanByItsId) {
  const auto* policy =
      "allowed_names = ['a.example']\nresolvers = ['192.0.2.53']\nbrowser = 'b'\nneighbours = "
      "['10.0.0.9']";
  std::set<std::string_view> kinds;
  for (const auto& check : plan_of(policy, with_the_host(), every_service() + all_ports()).checks) {
    EXPECT_EQ(identify(check.id).id(), check.id);
    kinds.insert(kind_of(check).id);
  }
  EXPECT_EQ(kinds.size(), catalogue().size());
  for (const char* id : {"", "-", "-v6", "dns-smtp", "standing"})
    EXPECT_EQ(identify(id).kind->id, "") << id;
}

TEST(Catalogue, IsTheTableInTheManual) {
  const auto page = read_file(CANARY_SOURCE "/docs/checks.md");
  const auto table = page.substr(page.find("| Check | Tries |"));
  const auto rows = table.substr(0, table.find("\n\n"));
  std::set<std::string> documented;
  for (const auto row : split(rows, '\n')) {
    const auto words = split(split(row, '|').at(1), '`');
    for (std::size_t i = 1; i < words.size(); i += 2) documented.emplace(words[i]);
  }
  std::set<std::string> known;
  for (const auto& kind : catalogue())
    known.insert(std::string(kind.id) + (kind.scope == Scope::each_port ? "-PORT" : ""));
  EXPECT_EQ(documented, known);
}

}  // namespace
}  // namespace canary::test
