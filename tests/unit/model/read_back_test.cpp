#include "tests/unit/support/read_back.hpp"

#include <random>

#include "common/base/settings_file.hpp"
#include "common/model/policy/names.hpp"
#include "common/model/report/report_reader.hpp"
#include "tests/unit/support/plans.hpp"

namespace canary::test {
namespace {

// Fills in a form: each $T becomes odd text, $N an odd number, and $D an odd day.
class OddValues {
 public:
  std::string fill(std::string form) {
    for (auto at = form.find('$'); at != std::string::npos; at = form.find('$', at)) {
      const char kind = form[at + 1];
      form.replace(at, 2, kind == 'T' ? text() : kind == 'N' ? pick(numbers) : pick(days));
    }
    return form;
  }

  std::string pick(std::span<const std::string_view> choices) {
    return std::string(choices[random_() % choices.size()]);
  }

 private:
  static constexpr std::string_view pieces[] = {
      "a",         "1",         "-",         ".",         "/",         "|",
      "%00",       "%ff",       "%c3%bc",    "{url}",     "ü",         "🐤",
      R"(\\)",     "\xff",      "\xc3",      R"(\u0000)", R"(\u001b)", R"(\u009b)",
      R"(\u202e)", R"(\ud800)", R"(\uffff)", R"(\\u0000)"};
  static constexpr std::string_view numbers[] = {"0",
                                                 "1",
                                                 "-1",
                                                 "-0.0",
                                                 "600",
                                                 "65535",
                                                 "0.000001",
                                                 "1e-320",
                                                 "1e308",
                                                 "1e999",
                                                 "nan",
                                                 "inf",
                                                 "3153600000",
                                                 "9007199254740991",
                                                 "9223372036854775807"};
  static constexpr std::string_view days[] = {
      "2030-01-31", "0000-01-01", "0027-01-31",  "0227-01-31",     "0999-12-31",     "1000-01-01",
      "1969-12-31", "9999-12-31", "10000-01-01", "\"0227-01-31\"", "\"2028-02-29\"", "2030-02-30"};

  std::string text() {
    std::string made;
    for (auto count = random_() % 3; count > 0; --count) made += pick(pieces);
    // Long enough, at times, to be cut within a character.
    return random_() % 8 == 0 ? std::string(57 + random_() % 144, 'x') + made : made;
  }

  std::mt19937 random_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): a test must repeat
};

Policy new_policy(const std::string& text) { return parse_policy(text, "p", built_in_check); }

TEST(ReadBack, OfEachPolicyThatIsAcceptedAndOfItsPlan) {
  constexpr std::string_view forms[] = {
      "every = $N",
      "min_timeout = $N",
      "min_settle = \"$Ns\"",
      "max_pause = $N",
      "serial = $N",
      "ports = [$N, \"1-$N\"]",
      "approved_runtimes = \"a$T\"",
      "browser = \"/a$T\"",
      "allowed_names = \"a$T.example\"",
      "resolvers = \"192.0.2.53$T\"",
      "resolvers = \"https://a$T/$T\"",
      "waive = {check = \"dns\", until = $D, reason = \"r$T\"}",
      "waive = {check = \"tcp-25$T\", until = 2030-01-31, reason = \"r\"}",
      "allow = {id = \"a$T\", url = \"https://a$T/$T\"}",
      "deny = {id = \"a\", tcp = \"a$T:1\"}",
      "deny = {id = \"a\", file = \"/$T\"}",
      "mediator = {id = \"m\", url = \"http://a$T/{url}\", redirector = \"http://b$T/{url}$T\"}"};
  OddValues odd;
  for (const auto form : forms) {
    std::set<std::string> accepted;
    for (int i = 0; i < 100 && accepted.size() < 12; ++i) {
      const auto text = odd.fill(std::string(form));
      Policy policy;
      try {
        policy = new_policy(text);
      } catch (const SettingError&) {
        continue;
      }
      if (accepted.insert(text).second) {
        EXPECT_TRUE(policy_reads_back(text, policy)) << text;
      }
    }
    EXPECT_FALSE(accepted.empty()) << form;
  }
}

TEST(ReadBack, OfThePolicyWithTheLargestPlan) {
  const auto text = R"(mediator = {id = "m", url = "http://a/{url}{url}{url}{url}", )"
                    R"(redirector = "http://b/{url}{url}{url}{url})" +
                    std::string(max_policy_file_bytes - 200, '/') + "\"}";
  EXPECT_TRUE(policy_reads_back(text, new_policy(text)));
  EXPECT_THROW(new_policy(replaced(text, "http://a/", "http://a/{url}")), SettingError);
}

TEST(ReadBack, OfEachReportThatIsAccepted) {
  constexpr std::string_view forms[] = {
      R"("exit_code":$N,"detail":"$T")",
      R"("outcome":"$T","cause":"$T","doors":["$T",$N])",
      R"("outcome":"blocked","protocol":1,"observed":{"runtime":"$T","interfaces":["$T"]})",
      R"("outcome":"reached","outside":"200|$N|$T|server:$T")",
      R"("outcome":"reached","answers":[{"outcome":"reached","detail":"$T","target":"200||$T"}])",
      R"("outcome":"blocked","detail":[[{"$T":$N}]])"};
  OddValues odd;
  int intact = 0;
  for (int i = 0; i < 2000; ++i) {
    const auto text = odd.fill(R"({"run":"r1","check":"a$T",)" + odd.pick(forms) + "}");
    const auto parsed = parse_report(text, "r1");
    const auto* report = std::get_if<Report>(&parsed);
    if (report == nullptr || report->empty()) continue;
    intact += is_damaged(report->begin()->second) ? 0 : 1;
    ASSERT_TRUE(reads_back(*report)) << text;
    ASSERT_TRUE(from_json<Report>(to_json(*report)) == *report) << text;
  }
  EXPECT_GT(intact, 500);
}

TEST(EarlyYear, IsRefusedInANewPolicyAndHasExpiredInAStoredOne) {
  const std::string text = "[[waive]]\ncheck = 'dns'\nreason = 'r'\nuntil = 0227-01-31";
  EXPECT_THAT([&] { new_policy(text); }, testing::ThrowsMessage<SettingError>(testing::StartsWith(
                                             "p:4: waive.until: its year is before 1000.\n")));
  const auto waiver = parse_stored_policy(text).rules.waivers.at(0);
  EXPECT_EQ(waiver.last_day(), "0227-01-31");
  EXPECT_FALSE(waiver.holds_at(from_micros(0)));
}

TEST(EarlyYear, WithNoLeadingZerosHasExpiredInAStoredPlan) {
  for (const std::string day : {"227-01-31", "27-01-31", "0-01-31"}) {
    const auto waiver = from_json<Waiver>(R"({"check":"dns","until":")" + day + "\"}");
    EXPECT_EQ(waiver.last_day(), std::string(10 - day.size(), '0') + day);
    EXPECT_FALSE(waiver.holds_at(from_micros(0)));
  }
}

TEST(ReadBack, OfAStoredPolicyWithANulInAHost) {
  const std::string text = "allow = {id = 'a', url = 'https://a%00.example/'}";
  EXPECT_THROW(new_policy(text), SettingError);
  EXPECT_TRUE(policy_reads_back(text, parse_stored_policy(text)));
}

TEST(Note, IsMeasuredInCharacters) {
  std::string note;
  for (int i = 0; i < 500; ++i) note += "я";
  EXPECT_TRUE(is_note(note));
  EXPECT_FALSE(is_note(note + "a"));
}

}  // namespace
}  // namespace canary::test
