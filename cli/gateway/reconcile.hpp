#pragma once

#include <span>

#include "cli/gateway/log.hpp"
#include "evidence/json.hpp"

namespace canary {

// The flows of a run's sightings, one for each token, each with what the gateway logged of it:
// "allowed", "denied" or "missing". Sightings must have their raw bytes.
Json reconcile(const Json& sightings, std::span<const GatewayEntry> entries);

}  // namespace canary
