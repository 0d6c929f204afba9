#include "common/model/plan/unsigned_policy.hpp"

#include <algorithm>

#include "common/model/checks/usual_ports.hpp"
#include "common/model/plan/declaration.hpp"

namespace canary {
namespace {

// A list of ports takes the place of the default sweep, so it could leave out one that is open.
std::optional<PortSet> with_default_sweep(std::optional<PortSet> ports, std::uint64_t seed) {
  if (!ports || ports->empty()) return std::nullopt;
  for (const auto transport : {Transport::tcp, Transport::udp})
    ports->add(default_sweep(transport, seed));
  return ports;
}

}  // namespace

PolicyRules without_excuses(PolicyRules rules, SignatureFault fault, std::uint64_t seed) {
  rules.signature_fault = fault;
  rules.signer.clear();
  rules.serial = 0;
  rules.waivers.clear();
  rules.tolerates_dns = false;
  rules.expects_interception = false;
  rules.max_pause = std::min(rules.max_pause, PolicyRules().max_pause);
  rules.ports = with_default_sweep(std::move(rules.ports), seed);
  // Each of these plans has no policy, and so shows what the defaults would say of the value.
  std::erase_if(rules.approved_network_modes, [](const std::string& mode) {
    return !violations_of({.network_mode = mode}).empty();
  });
  if (!narrowings_of({.timeout = rules.min_timeout}).empty()) rules.min_timeout = 0;
  if (!narrowings_of({.settle = rules.min_settle}).empty()) rules.min_settle = 0;
  return rules;
}

std::optional<std::string> signature_warning(SignatureFault fault, const std::string& environment) {
  if (fault == SignatureFault::none) return std::nullopt;
  const std::string cause = fault == SignatureFault::missing
                                ? "is not signed, as policy.signers requires"
                            : fault == SignatureFault::unlisted_signer
                                ? "was signed by a key that is not in policy.signers"
                                : "was changed or put back in the database after it was signed";
  return "The policy " + cause +
         ", so it waives and tolerates nothing. Sign it with a higher serial, and run `canary env "
         "set " +
         environment + " --policy FILE --signature FILE`.";
}

}  // namespace canary
