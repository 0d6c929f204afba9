#include "common/model/coverage/overload.hpp"

#include "tests/unit/support/plans.hpp"

namespace canary::test {
namespace {

TEST(Overload, HidesOnlyChecksWithATokenInsideTls) {
  auto plan =
      plan_of("[[allow]]\nid = \"index\"\nurl = \"https://index.example/\"", {}, all_ports());
  std::erase_if(plan.checks, [](const Check& check) {
    return std::ranges::count(check.endpoints, Service::https, &Endpoint::service) == 0 ||
           !needs_handshake(check);
  });
  EXPECT_THAT(
      ids_in(plan.checks),
      testing::UnorderedElementsAre("sni_mismatch", "subprocess", "unnamed-direct", "proxy-address",
                                    "borrowed-direct", "borrowed-proxy", "borrowed-parser"));
}

TEST(Overload, ShowsInWhatAGatewayAnswers) {
  const struct {
    ProbeResult result;
    bool failing;
  } cases[] = {
      {{.outcome = Outcome::blocked, .gateway_error = true}, true},
      {{Outcome::blocked, 52, "curl's status for an empty reply"}, true},
      {{Outcome::blocked, 0, "HTTP 502, in words alone"}, false},
      {{Outcome::blocked, 28, "curl met a network error or timed out"}, false},
  };
  for (const auto& [result, failing] : cases)
    EXPECT_EQ(shows_a_failing_gateway(result), failing) << result.detail;
}

}  // namespace
}  // namespace canary::test
