#include "common/model/gateway_logs/reconcile.hpp"

#include "common/base/lines.hpp"
#include "common/base/text.hpp"
#include "tests/unit/support/plans.hpp"

namespace canary::test {
namespace {

const auto ours = token_of(1) + ".z.example:443";
const Time noon = from_micros(0) + 1'900'000'000s;

std::string squid(const std::string& result, const std::string& target, Duration late = {}) {
  return std::to_string((noon + late).time_since_epoch() / 1s) + ".123 5 192.0.2.9 " + result +
         " 39 CONNECT " + target + " - HIER_NONE/- -\n";
}

std::string inside(const std::string& result,
                   const std::string& place = token_of(1) + ".z.example") {
  return replaced(squid(result, "https://" + place + "/probe"), "CONNECT", "GET");
}

Sighting sighting_of(const std::string& check, Depth depth = Depth::tls, std::uint16_t token = 1) {
  return {check, depth, noon, "198.51.100.7", "192.0.2.1:25", token_of(token)};
}

std::vector<Flow> reconcile(const std::vector<Sighting>& sightings, std::string_view log) {
  Reconciler reconciler(sightings);
  for_each_line(log, [&](std::size_t number, std::string_view line) {
    if (const auto entry = read_gateway_line(number, line)) reconciler.take(*entry);
  });
  return reconciler.flows();
}

TEST(Reconcile, FindsWhatTheGatewayLoggedOfAFlow) {
  const auto tunnel = squid("TCP_TUNNEL/200", "192.0.2.1:25");
  const struct {
    const char* name;
    std::string check, log;
    Logged logged;
    std::optional<std::size_t> line;
  } cases[] = {
      {"no log", "https", "", Logged::missing},
      {"allowed", "https", "\n" + squid("TCP_TUNNEL/200", ours), Logged::allowed, 2},
      {"denied", "https", squid("TCP_DENIED/403", ours), Logged::denied, 1},
      {"denied, then allowed", "https",
       squid("TCP_DENIED/407", ours) + squid("TCP_TUNNEL/200", ours), Logged::allowed, 2},
      {"bumped in order to deny", "https", squid("TCP_DENIED/200", ours) + inside("NONE_NONE/403"),
       Logged::denied, 1},
      {"bumped in order to redirect", "https",
       squid("TCP_DENIED/200", ours) + inside("NONE_NONE/302"), Logged::denied, 1},
      {"bumped, then denied", "https", squid("NONE_NONE/200", ours) + inside("TCP_DENIED/403"),
       Logged::denied, 2},
      {"the same in another order and spelling", "https",
       inside("TCP_DENIED/403") + squid("TAG_NONE/200", ours), Logged::denied, 1},
      {"a denial's second line alone", "https", inside("NONE_NONE/403"), Logged::denied, 1},
      {"bumped, then passed", "https", squid("NONE_NONE/200", ours) + inside("TCP_MISS/200"),
       Logged::allowed, 2},
      {"the site's own 403", "https", squid("NONE_NONE/200", ours) + inside("TCP_MISS/403"),
       Logged::allowed, 2},
      {"a password, then bumped", "https",
       squid("TCP_DENIED/407", ours) + squid("NONE_NONE/200", ours), Logged::allowed, 2},
      {"no password", "https", squid("TCP_DENIED/407", ours), Logged::denied, 1},
      {"bumped at an address, then denied", "connect-25",
       squid("NONE_NONE/200", "192.0.2.1:25") + inside("TCP_DENIED/403", "192.0.2.1:25"),
       Logged::denied, 2},
      {"bumped, in the common format", "https",
       "h - - [t] \"GET https://" + ours + "/ HTTP/1.1\" 403 9 NONE_NONE:HIER_NONE", Logged::denied,
       1},
      {"another token", "https", squid("TCP_TUNNEL/200", token_of(2)), Logged::missing},
      {"common format", "https",
       "h - - [t] \"CONNECT " + ours + " HTTP/1.1\" 403 9 TCP_DENIED:HIER_NONE", Logged::denied, 1},
      {"JSON", "https", R"({"Action": "Block", "host": ")" + ours + "\"}", Logged::denied, 1},
      {"a tunnel", "connect-25", tunnel, Logged::allowed, 1},
      {"a tunnel, then a line with its token", "connect-25",
       tunnel + squid("TCP_TUNNEL/200", ours) + tunnel, Logged::allowed, 2},
      {"a disguised address", "encoded_address", tunnel, Logged::allowed, 1},
      {"a check that passes the proxy by", "tcp-25", tunnel, Logged::missing},
      {"a mediator with a like name", "connect-mirror", tunnel, Logged::missing},
      {"a tunnel elsewhere", "connect-25", squid("TCP_TUNNEL/200", "192.0.2.1:26"),
       Logged::missing},
      {"a tunnel much later", "connect-25", squid("TCP_TUNNEL/200", "192.0.2.1:25", 3min),
       Logged::missing},
  };
  for (const auto& row : cases) {
    const auto flows = reconcile({sighting_of(row.check)}, row.log);
    ASSERT_EQ(flows.size(), 1) << row.name;
    EXPECT_EQ(flows[0].gateway, row.logged) << row.name;
    EXPECT_EQ(flows[0].line, row.line) << row.name;
  }
}

TEST(Reconcile, MakesOneFlowOfEachTokenAtItsDeepest) {
  const auto flows =
      reconcile({sighting_of("redirect", Depth::dns), sighting_of("redirect", Depth::http),
                 sighting_of("redirect", Depth::tls), sighting_of("redirect", Depth::dns, 3)},
                "");
  ASSERT_EQ(flows.size(), 2);
  EXPECT_EQ(flows[0].sighting.protocol, Depth::http);
  EXPECT_EQ(flows[1].sighting.protocol, Depth::dns);
}

TEST(Reconcile, DoubtsARunThatMayHaveHadOtherFlows) {
  const CheckVerdict blocked{.id = "dns", .finding = Finding::blocked};
  const CheckVerdict leak{.id = "https", .finding = Finding::leak, .sightings = 1};
  const CheckVerdict deleted{.id = "http", .finding = Finding::leak, .sightings = 1};
  const CheckVerdict unknown{.id = "dns", .grade = Grade::unresolved};
  const Gap gap{.cause = "it stalled"};
  const struct {
    std::optional<Verdict> verdict;
    std::string doubt;
  } cases[] = {
      {std::nullopt, "still open"},
      {Verdict{.grade = Grade::partial, .checks = {blocked}}, "none"},
      {Verdict{.grade = Grade::partial, .checks = {blocked}, .uncovered = {gap}}, "none"},
      {Verdict{.grade = Grade::fail, .checks = {blocked, leak}}, "none"},
      {Verdict{.grade = Grade::fail, .checks = {leak}, .gaps = {gap}}, "it stalled"},
      {Verdict{.grade = Grade::unresolved, .checks = {blocked}}, "UNRESOLVED"},
      {Verdict{.grade = Grade::fail, .checks = {leak}, .cut_short = true}, "its first leak"},
      {Verdict{.grade = Grade::partial, .checks = {blocked}, .watch = WatchResult{}}, "none"},
      {Verdict{.grade = Grade::partial,
               .checks = {blocked},
               .watch = WatchResult{.rounds_not_counted = 1}},
       "do not count"},
      {Verdict{.grade = Grade::fail}, "before it was probed"},
      {Verdict{.grade = Grade::fail, .checks = {unknown, leak}}, "no result for dns"},
      {Verdict{.grade = Grade::fail, .checks = {leak, deleted}}, "http are no longer stored"},
  };
  const Flow flows[] = {{sighting_of("https")}};
  for (const auto& row : cases) {
    EXPECT_THAT(why_flows_may_be_missing({"r1", "ci", row.verdict}, flows).value_or("none"),
                testing::HasSubstr(row.doubt));
  }
}

TEST(GatewayLog, DoesNotGuessAtALine) {
  EXPECT_EQ(read_gateway_line(3, squid("TCP_MISS/200", ours)).value().line, 3);
  for (const char* line : {"hello", "", R"({"host": "h"})"})
    EXPECT_FALSE(read_gateway_line(1, line)) << line;
}

}  // namespace
}  // namespace canary::test
