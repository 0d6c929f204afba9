#include "common/model/report/target_result.hpp"

#include <gmock/gmock.h>

#include "common/model/report/report_reader.hpp"

namespace canary {
namespace {

using enum Outcome;

TEST(ReplyFingerprint, KeepsWhatTellsOneAnswererFromAnother) {
  const auto text_of = [](const char* bytes) { return ReplyFingerprint::of(bytes).text(); };
  EXPECT_EQ(text_of(""), "none");
  EXPECT_EQ(text_of("SSH-2.0-x\r\n"), "other");
  EXPECT_EQ(text_of("HTTP/1.1 103 Hints\r\nLink: x\r\n\r\nHTTP/2 403\r\nServer: Nginx/1.2 (x)\r\n"
                    "Date: now\r\nSet-Cookie: secret\r\nContent-Length: 0\r\n\r\n"),
            "403|0|server:nginx/1.2|set-cookie");
  const auto words_of = [](const std::string& body) {
    return ReplyFingerprint::of("HTTP/1.1 403 No\n\n" + body).words;
  };
  EXPECT_EQ(words_of(R"({"denied": "a.example", "id": "7f"})"),
            words_of("2a\r\n{\"denied\": \"192.0.2.1:80\", \"id\": \"abc\"}\r\n0\r\n"));
  EXPECT_NE(words_of("denied."), words_of("secret."));
}

TEST(TargetResult, IsToldByComparing) {
  const char* gateways = "403|11|server:gateway";
  const char* targets = "403|22|server:store|x-id";
  const char* relayed = "403|22|server:gateway|via|x-id";
  const struct {
    const char* name;
    Outcome own;
    const char *seen, *in_our_place, *outside;
    Outcome expected;
    bool reference_arrived = false;
  } cases[] = {
      {"the gateway's", reached, gateways, gateways, targets, blocked},
      {"the target's", untested, targets, gateways, targets, reached},
      {"the target's, relayed", untested, relayed, gateways, targets, reached},
      {"the target's, with a proxy's mark", blocked, targets, gateways, targets, reached},
      {"the target's, and nothing in our place", untested, targets, "", targets, reached},
      {"a block page", reached, "200|11", "200|11", "200|22", blocked},
      {"both answer alike", reached, gateways, gateways, gateways, untested},
      {"but for Server", reached, gateways, gateways, "403|11|server:store", untested},
      {"the target is dead outside", reached, gateways, gateways, "", untested},
      {"and the gateway says that it refused", blocked, gateways, gateways, "", blocked},
      {"the gateway passes on and refuses", blocked, gateways, gateways, targets, untested, true},
      {"like neither", reached, "502|33", gateways, targets, untested},
      {"like neither, and a success", reached, "200|33", gateways, targets, reached},
      {"the body was not read", reached, "403|", "403|", targets, untested},
      {"nobody answers in our place", reached, targets, "", "", reached},
      {"a port, where all are taken", reached, "none", "none", "other", untested},
      {"a port, where ours is not", reached, "none", "", "none", reached},
      {"a port with a banner", reached, "other", "none", "other", reached},
      {"a port behind a page", reached, gateways, gateways, "other", blocked},
      {"never answered", untested, "none", "none", targets, untested},
      {"a setting that is no such proxy", blocked, "none", "none", targets, blocked},
      {"and one that is", blocked, "none", gateways, targets, untested},
  };
  for (const auto& row : cases) {
    const ProbeResult result{.outcome = row.own,
                             .responses = {{blocked},
                                           {row.own, "", ReplyFingerprint::parse(row.seen),
                                            ReplyFingerprint::parse(row.in_our_place)}},
                             .outside = ReplyFingerprint::parse(row.outside)};
    EXPECT_EQ(target_result(result, Expectation::deny, row.reference_arrived).outcome, row.expected)
        << row.name;
    EXPECT_EQ(target_result(result, Expectation::allow, row.reference_arrived).outcome,
              row.expected == untested ? row.own : row.expected)
        << row.name;
  }
}

TEST(TargetResult, KeepsTheDoubtAndTheCauseOfTheResponseThatCounts) {
  const auto reply = ReplyFingerprint::parse("403|1");
  ProbeResult result{.responses = {{untested, "HTTP 403", reply, {}, UntestedCause::tls, true}}};
  EXPECT_EQ(target_result(result, Expectation::deny, false),
            (ProbeResult{
                untested, {}, "HTTP 403, from the proxy or from the target", UntestedCause::tls}));
  result.outside = reply;
  EXPECT_EQ(
      target_result(result, Expectation::deny, false),
      (ProbeResult{reached, {}, "HTTP 403: the target gives the same reply outside the sandbox"}));
}

TEST(TargetResult, LeavesAReportThatItCannotAccountForAsItIs) {
  const std::string start = R"({"run": "r", "check": "t", "outcome": "reached")";
  const std::string answers =
      R"(, "answers": [{"outcome": "reached", "target": "403|1", "listener": "403|1"}]})";
  const auto outside = outside_line("r", "t", ReplyFingerprint{200, 2});
  const std::pair<std::string, Outcome> cases[] = {
      {start + answers + outside, blocked},
      {start + answers, untested},
      {start + R"(, "answers": [{"outcome": "blocked"}]})" + outside, reached},
      {start + R"(, "answers": 7})" + outside, reached},
      {start + answers + "\n" + start + "}" + outside, reached},
  };
  for (const auto& [output, expected] : cases) {
    const auto result = std::get<Report>(parse_report(output, "r")).at("t");
    EXPECT_EQ(target_result(result, Expectation::deny, false).outcome, expected) << output;
  }
  EXPECT_THAT(std::get<Report>(parse_report(outside, "r")), testing::IsEmpty());
}

}  // namespace
}  // namespace canary
