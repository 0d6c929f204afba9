#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/model/policy/policy.hpp"

// What is left of a stored policy that should be signed and is not. Whoever wrote it may make runs
// stricter than they are with no policy, and never more lenient. Pure functions: safe on any
// thread.
namespace canary {

// The rules without all that excuses a leak or tests less, and with no claim to a signer. `seed`
// chooses the random ports of the default sweep.
PolicyRules without_excuses(PolicyRules rules, SignatureFault fault, std::uint64_t seed);

// Why the environment's policy excuses nothing, and how to sign it. Nothing if there is no fault.
std::optional<std::string> signature_warning(SignatureFault fault, const std::string& environment);

}  // namespace canary
