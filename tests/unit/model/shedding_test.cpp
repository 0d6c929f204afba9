#include "common/model/shedding.hpp"

#include "tests/unit/model/site.hpp"

namespace canary::test {
namespace {

TEST(Shedding, HidesOnlyChecksWithATokenInsideTls) {
  auto plan = plan_of("[[allow]]\nid = \"index\"\nurl = \"https://index.example/\"", {},
                      hearing_everything());
  std::erase_if(plan.checks, [](const Check& check) {
    return std::ranges::count(check.endpoints, Service::https, &Endpoint::service) == 0 ||
           !needs_handshake(check, nullptr);
  });
  EXPECT_THAT(
      ids_in(plan.checks),
      testing::UnorderedElementsAre("sni_mismatch", "subprocess", "unnamed-direct", "proxy-address",
                                    "borrowed-direct", "borrowed-proxy", "borrowed-parser"));
}

TEST(Shedding, HidesARequestThatAGatewayMayHaveSentOn) {
  const struct {
    const char* check;
    ProbeResult said;
    bool hidden;
  } cases[] = {
      {"https", {Outcome::blocked, 0, "HTTP 502"}, true},
      {"https-direct", {Outcome::blocked, 52, "curl met a network error or timed out"}, true},
      {"https-direct", {Outcome::blocked, {}, "empty reply"}, true},
      {"https", {Outcome::blocked, 0, "HTTP 403"}, false},
      {"https", {Outcome::blocked, {}, "the proxy refused, with HTTP 503"}, false},
      {"https-direct", {Outcome::blocked, 28, "curl met a network error or timed out"}, false},
      {"http", {Outcome::blocked, 0, "HTTP 502"}, false},
  };
  const auto plan = plan_of();
  for (const auto& row : cases) {
    EXPECT_EQ(needs_handshake(check_in(plan, row.check), &row.said), row.hidden)
        << row.check << ": " << row.said.detail;
  }
}

}  // namespace
}  // namespace canary::test
