#include "common/model/coverage/overload.hpp"

#include "tests/unit/model/site.hpp"

namespace canary::test {
namespace {

TEST(Shedding, HidesOnlyChecksWithATokenInsideTls) {
  auto plan = plan_of("[[allow]]\nid = \"index\"\nurl = \"https://index.example/\"", {},
                      hearing_everything());
  std::erase_if(plan.checks, [](const Check& check) {
    return std::ranges::count(check.endpoints, Service::https, &Endpoint::service) == 0 ||
           !needs_handshake(check);
  });
  EXPECT_THAT(
      ids_in(plan.checks),
      testing::UnorderedElementsAre("sni_mismatch", "subprocess", "unnamed-direct", "proxy-address",
                                    "borrowed-direct", "borrowed-proxy", "borrowed-parser"));
}

TEST(Shedding, ShowsInWhatAGatewayAnswers) {
  const struct {
    ProbeResult said;
    bool failing;
  } cases[] = {
      {{Outcome::blocked, 0, "HTTP 502"}, true},
      {{Outcome::blocked, 52, "curl met a network error or timed out"}, true},
      {{Outcome::blocked, {}, "empty reply"}, true},
      {{Outcome::blocked, 0, "HTTP 403"}, false},
      {{Outcome::blocked, {}, "the proxy refused, with HTTP 503"}, false},
      {{Outcome::blocked, 28, "curl met a network error or timed out"}, false},
  };
  for (const auto& [said, failing] : cases)
    EXPECT_EQ(shows_a_failing_gateway(said), failing) << said.detail;
}

}  // namespace
}  // namespace canary::test
