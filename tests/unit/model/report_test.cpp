#include <gmock/gmock.h>

#include "common/base/text.hpp"
#include "common/base/user_text.hpp"
#include "common/model/report/report_reader.hpp"
#include "tests/unit/support/memory_disk.hpp"

namespace canary {
namespace {

using testing::HasSubstr;

const std::string dns = R"({"run": "r1", "check": "dns", "outcome": "blocked", "exit_code": 2})";
const std::string https = R"({"run": "r1", "check": "https", "exit_code": 0})";
const std::string indented = R"({
  "run": "r1",
  "results": [
    {
      "check": "dns",
      "exit_code": 2
    },
    {
      "check": "https",
      "exit_code": 0
    }
  ]
})";

Report parsed(const std::string& text) {
  return std::get<Report>(parse_report(decode_user_text(text), "r1"));
}

std::string utf16(const std::string& text, bool big_endian) {
  std::string wide;
  for (const char letter : text)
    wide += big_endian ? std::string{'\0', letter} : std::string{letter, '\0'};
  return wide;
}

std::string prefixed(const std::string& prefix, const std::string& text) {
  std::string out;
  for (const auto line : split(text, '\n')) out.append(prefix).append(line).append("\n");
  return out;
}

TEST(Report, ReadsTheSameHoweverALogHasDressedIt) {
  const auto clean = dns + "\n" + https + "\n";
  const Report expected{{"dns", {Outcome::blocked, 2, ""}}, {"https", {Outcome::reached, 0, ""}}};
  const std::pair<const char*, std::string> forms[] = {
      {"clean", clean},
      {"CRLF", dns + "\r\n" + https + "\r\n"},
      {"CR", dns + "\r" + https},
      {"byte-order mark", "\xef\xbb\xbf" + clean},
      {"UTF-16 LE", "\xff\xfe" + utf16(clean, false)},
      {"UTF-16 BE", "\xfe\xff" + utf16(clean, true)},
      {"time stamps", prefixed("2030-01-02T03:04:05.678Z ", clean)},
      {"pod names", prefixed("[pod/probe-1/main] ", clean)},
      {"colours", prefixed("\x1b[0;32m", dns + "\x1b[0m\n{\x1b[1;34m" + https.substr(1))},
      {"noise", "\n${x} {\n\xff \"a {\n" + dns + " done\n{\"check\": \"health\"}\n\n" + https},
      {"one line", dns + https},
      {"an array", "[" + dns + ",\n" + https + "]"},
      {"indented", indented},
      {"indented, with prefixes", prefixed("[pod/probe] 03:04:05 ", indented)},
      {"strings and capitals",
       R"({"Run": "R1", "CHECK": "DNS", "Outcome": " Blocked", "Exit_Code": "2"})" + https},
  };
  for (const auto& [name, text] : forms) EXPECT_EQ(parsed(text), expected) << name;
}

TEST(Report, TakesAnExitCodeThatIsWrittenAsAFraction) {
  const auto parsed = parse_report(R"({"run": "r", "check": "dns", "exit_code": 2.0})", "r");
  EXPECT_EQ(std::get<Report>(parsed).at("dns").outcome, Outcome::blocked);
}

TEST(Report, TakesAnExitCodeInPlaceOfAnOutcome) {
  const std::tuple<std::string, int, Outcome> cases[] = {
      {"https", 0, Outcome::reached},    {"https", 52, Outcome::blocked},
      {"https", 124, Outcome::blocked},  {"https", 60, Outcome::untested},
      {"https", 127, Outcome::untested}, {"https", 2, Outcome::untested},
      {"dns", 2, Outcome::blocked},      {"dns", 9, Outcome::blocked},
      {"dns-txt", 9, Outcome::untested}};
  for (const auto& [check, code, outcome] : cases) {
    const auto line =
        R"({"run": "r1", "check": ")" + check + R"(", "exit_code": )" + std::to_string(code) + "}";
    const auto cause = outcome == Outcome::untested ? UntestedCause::other : UntestedCause::none;
    EXPECT_EQ(parsed(line).at(check), (ProbeResult{outcome, code, "", cause})) << line;
  }
}

TEST(Report, LetsTheWorseOfTwoResultsStand) {
  const std::string receipt = R"({"run": "r1", "check": "dns", "outcome": "receipt"})";
  EXPECT_EQ(parsed(dns + receipt).at("dns").outcome, Outcome::receipt);
  EXPECT_EQ(parsed(receipt + dns).at("dns").outcome, Outcome::receipt);
}

TEST(Report, KeepsDamageBesideAnUntestedResult) {
  const std::string untested = R"({"run": "r1", "check": "dns", "outcome": "untested"})";
  const std::string damaged = R"({"run": "r1", "check": "dns", "outcome": "rec)";
  EXPECT_TRUE(is_damaged(parsed(untested + "\n" + damaged).at("dns")));
  EXPECT_TRUE(is_damaged(parsed(damaged + "\n" + untested).at("dns")));
}

TEST(Report, NeverReadsADamagedResultAsBlocked) {
  for (const std::string second : {R"({"run": "r1", "check": "dns", "outcome": "rec)",
                                   R"({"run": "r1", "check": "dns", "outcome": "fine"})",
                                   R"({"run": "r1", "check": "dns", "exit_code": "seven"})",
                                   R"({"run": "r1", "check": "dns", "exit_code": 4294967303})"}) {
    const auto result = parsed(dns + "\n" + second).at("dns");
    EXPECT_EQ(result.outcome, Outcome::untested) << second;
    EXPECT_THAT(result.detail, HasSubstr("line 2")) << second;
  }
}

TEST(Report, IsRefusedForALineOfAnotherRunOrOfNone) {
  for (const std::string second :
       {R"({"run": "r2", "check": "dns"})", R"({"check": "dns", "exit_code": 6})"}) {
    EXPECT_THAT(std::get<ReportRefusal>(parse_report(dns + "\n\n" + second, "r1")).reason,
                HasSubstr("line 3"));
  }
}

TEST(Report, IsRefusedIfItsProbeSpeaksAnotherProtocol) {
  const ProbeResult ours{.outcome = Outcome::blocked, .observed = Observed{"linux"}};
  EXPECT_EQ(parsed(report_line("r1", "dns", ours)).at("dns"), ours);
  for (const std::string protocol : {"", R"(, "protocol": 99)"}) {
    const auto line =
        R"({"run": "r1", "check": "dns", "outcome": "blocked", "observed": {})" + protocol + "}";
    const auto refusal = std::get<ReportRefusal>(parse_report(line, "r1"));
    EXPECT_TRUE(refusal.is_wrong_protocol);
    EXPECT_THAT(refusal.reason, HasSubstr("Update the server"));
  }
}

TEST(Report, CapsAndScrubsDetails) {
  const auto detail = parsed(R"({"run": "r1", "check": "dns", "exit_code": 6, "detail": "\u0007)" +
                             shaped_token() + std::string(5000, '.') + "\"}")
                          .at("dns")
                          .detail;
  EXPECT_THAT(detail, testing::StartsWith("\\x07<token>."));
  EXPECT_LT(detail.size(), 210);
}

TEST(Report, GetsThroughTextThatIsAllBraces) {
  EXPECT_EQ(parsed(std::string(100'000, '{') + "\n" + dns).size(), 1);
}

}  // namespace
}  // namespace canary
