#pragma once

#include <string>
#include <vector>

#include "common/evidence/announcement.hpp"
#include "correlator/store/database.hpp"

// The zones and endpoints of all nodes together, from which plans and controls are made. It runs on
// the transaction's thread.
namespace canary {

// What the correlator's own configuration adds to what nodes announce.
struct FleetSettings {
  std::vector<AnnouncedZone> zones;  // these come first
  bool has_resolver = false;         // control.resolver is set
};

// All that the nodes announce, as one announcement. A zone allows private addresses only if every
// node says so. Each zone gains a `resolver` endpoint, unless it is a .test zone and no resolver is
// set: few resolvers know such a zone, and a sandbox that has none can be checked all the same.
Announcement load_fleet(Transaction& transaction, const FleetSettings& settings);

// Whether a resolver could be sent there: a delegation cannot name a port.
inline bool can_be_delegated_to(const Endpoint& endpoint) {
  return endpoint.service == Service::dns && endpoint.port == 53;
}

}  // namespace canary
