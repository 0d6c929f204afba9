#include "common/model/plan/unsigned_policy.hpp"

#include "common/model/checks/usual_ports.hpp"
#include "tests/unit/support/plans.hpp"

namespace canary {
namespace {

PolicyRules unsigned_rules(const std::string& text) {
  return without_excuses(parse_stored_policy(text).rules, SignatureFault::missing, 1);
}

TEST(UnsignedPolicy, LosesWhatIsLenientAndKeepsWhatIsStrict) {
  const std::string strict =
      "approved_runtimes = ['gvisor']\napproved_network_modes = ['none']\nmin_timeout = '20s'\n"
      "min_settle = '1s'\nmax_pause = '10s'\nrequire_outside_control = true\nports = 'all'";
  const struct {
    std::string stored, left;
  } cases[] = {
      {"[[waive]]\ncheck = 'dns'\nuntil = 2999-01-01\nreason = 'r'", ""},
      {"tolerate = ['dns']", ""},
      {"interception = 'expected'", ""},
      {"approved_network_modes = ['host', 'none']", "approved_network_modes = ['none']"},
      {"approved_network_modes = ['bridge', 'public']", ""},
      {"min_timeout = '0.1s'\nmin_settle = '0.1s'", ""},
      {"max_pause = '1d'", ""},
      {"ports = 'none'", ""},
      {"serial = 7", ""},
      {strict, strict},
  };
  for (const auto& row : cases) {
    const auto rules = unsigned_rules(row.stored);
    auto expected = parse_stored_policy(row.left).rules;
    expected.sha256 = rules.sha256;
    expected.signature_fault = SignatureFault::missing;
    EXPECT_EQ(to_json(rules), to_json(expected)) << row.stored;
  }
}

TEST(UnsignedPolicy, AddsItsPortsToTheDefaultSweep) {
  const auto ports = unsigned_rules("ports = [4711]").ports.value();
  EXPECT_TRUE(ports.contains(4711));
  for (const auto transport : {Transport::tcp, Transport::udp})
    EXPECT_TRUE((default_sweep(transport, 1) - ports).empty());
}

}  // namespace
}  // namespace canary
