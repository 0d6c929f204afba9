#include "correlator/coverage/fleet.hpp"

#include <algorithm>

#include "common/model/coverage/coverage.hpp"

namespace canary {
namespace {

void merge_zone(std::vector<AnnouncedZone>& zones, const AnnouncedZone& zone) {
  auto known = std::ranges::find(zones, zone.name, &AnnouncedZone::name);
  if (known == zones.end()) known = zones.insert(known, zone);
  known->allow_private &= zone.allow_private;
  known->rebinds &= zone.rebinds;
  for (const auto& address : zone.addresses) {
    if (std::ranges::count(known->addresses, address) == 0) known->addresses.push_back(address);
  }
}

Announcement merge_fleet(const FleetSettings& settings, const std::vector<Announcement>& nodes) {
  Announcement fleet{settings.zones, {}};
  for (const auto& node : nodes) {
    for (const auto& zone : node.zones) merge_zone(fleet.zones, zone);
    for (const auto& endpoint : node.endpoints) {
      if (std::ranges::count(fleet.endpoints, endpoint) == 0) fleet.endpoints.push_back(endpoint);
    }
  }
  for (const auto& zone : fleet.zones) {
    if (settings.has_resolver || !is_test_zone(zone.name)) {
      fleet.endpoints.push_back({zone.name, Service::resolver});
    }
  }
  return fleet;
}

}  // namespace

Announcement load_fleet(Transaction& transaction, const FleetSettings& settings) {
  return merge_fleet(settings, transaction.get<std::vector<Announcement>>("announcements"));
}

}  // namespace canary
