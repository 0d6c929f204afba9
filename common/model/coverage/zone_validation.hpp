#pragma once

#include <string>

#include "common/base/address.hpp"

namespace canary {

// No public resolver can reach such a zone.
inline bool is_test_zone(const std::string& zone) {
  return zone == "test" || zone.ends_with(".test") || zone.ends_with(".localhost");
}

// Whether a listener there is where a leak from any sandbox would go. If not, it vouches for
// silence only in a zone that sets allow_private.
inline bool is_publicly_reachable(const std::string& zone, const std::optional<Address>& address) {
  return !is_test_zone(zone) && !(address && address->is_private());
}

}  // namespace canary
