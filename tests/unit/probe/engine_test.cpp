#include <gtest/gtest.h>

#include "common/base/json_fields.hpp"
#include "probe/engine/job_output.hpp"
#include "probe/engine/timeout.hpp"

namespace canary {
namespace {

using enum Outcome;

std::string result_line(const std::string& outcome) {
  return R"(t{"outcome": ")" + outcome + "\"}\n";
}

TEST(Timeout, CountsOnlyATickThatWasSleptThrough) {
  const struct {
    std::string_view name;
    ProcessUsage after;
    bool idle;
  } cases[] = {
      {"it slept", {50us, 1, 0}, true},
      {"it waited for the CPU", {50us, 0, 0}, false},
      {"it worked, and then slept", {30ms, 1, 0}, false},
      {"it waited for its own pages", {50us, 1, 1}, false},
  };
  for (const auto& row : cases) EXPECT_EQ(was_idle({}, row.after), row.idle) << row.name;
}

TEST(JobOutput, IsBlockedOnlyIfTheJobEndedByItself) {
  const struct {
    std::string_view name;
    std::string text;
    Outcome outcome;
    bool retries;
  } cases[] = {
      {"refused", result_line("blocked") + "f\n", blocked, false},
      {"a timeout", "q\n", blocked, false},
      {"a timeout after an answer", result_line("reached") + "q\n", reached, false},
      {"untested, then replaced", result_line("untested") + result_line("sent") + "f\n", sent,
       false},
      {"untested to the end", result_line("untested") + "f\n", untested, false},
      {"killed", "", untested, true},
      {"killed after it sent", result_line("sent"), untested, true},
      {"killed after a receipt", result_line("receipt"), receipt, false},
      {"out of resources", "wcannot fork\nf\n", untested, true},
      {"a library's messages", "quota exceeded\nfatal\n", untested, true},
      {"no tool", "sno proxy\nf\n", blocked, false},
      {"a proxy still holds it", "h\n", untested, false},
      {"no proxy, after all", result_line("untested") + "sno proxy\nf\n", blocked, false},
  };
  const auto refused = parse_job_output(result_line("blocked") + "f\n");
  for (const auto& row : cases) {
    const auto output = parse_job_output(row.text);
    EXPECT_EQ(combine_outputs({refused, output}).outcome, row.outcome) << row.name;
    EXPECT_EQ(output.should_retry(), row.retries) << row.name;
  }
}

TEST(JobOutput, GivesTheCauseOfWhatWasNotTried) {
  const struct {
    std::string text;
    UntestedCause cause;
    std::string_view detail;
  } cases[] = {
      {"wcannot fork\nf\n", UntestedCause::resources, "cannot fork"},
      {"sno proxy\nf\n", UntestedCause::not_applicable, "no proxy"},
      {"h\n", UntestedCause::proxy_holds, "a proxy held the request, and did not answer"},
      {result_line("untested") + "f\n", UntestedCause::other, ""},
  };
  for (const auto& row : cases) {
    const auto result = combine_outputs({parse_job_output(row.text)});
    EXPECT_EQ(result.cause, row.cause) << row.text;
    EXPECT_EQ(result.detail, row.detail);
  }
}

TEST(JobOutput, HasTheGatewayErrorOfTheResultThatCounts) {
  const auto hung_up = "t" + to_json(empty_reply().result()) + "\nf\n";
  const struct {
    std::string_view name;
    std::string first, second;
    bool gateway_error;
  } cases[] = {
      {"before an equal result", hung_up, result_line("blocked") + "f\n", true},
      {"after an equal result", result_line("blocked") + "f\n", hung_up, false},
      {"beside a job that does not apply", "sno proxy\nf\n", hung_up, true},
      {"beside a worse result", hung_up, result_line("reached") + "f\n", false},
  };
  for (const auto& row : cases) {
    const auto result =
        combine_outputs({parse_job_output(row.first), parse_job_output(row.second)});
    EXPECT_EQ(result.gateway_error, row.gateway_error) << row.name;
  }
}

}  // namespace
}  // namespace canary
