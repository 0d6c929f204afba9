#include "listener/endpoints.hpp"

#include <algorithm>

#include "common/base/network_namespace.hpp"

namespace canary {
namespace {

std::vector<Address> addresses_served(const Binding& binding, const Zone& zone,
                                      const std::vector<Zone>& zones, const LocalityTest& is_own) {
  const auto bound = binding.address.with_port(0);
  const auto leads_here = [&](const Address& address) {
    return bound.is_unspecified() ? is_own(address) : address == bound;
  };
  auto addresses = zone.addresses;
  std::erase_if(addresses,
                [&](const Address& address) { return address.family() != bound.family(); });
  // A socket that is bound to another zone's address does not receive this zone's traffic from a
  // NAT.
  const bool behind_nat =
      std::ranges::none_of(addresses, leads_here) && std::ranges::none_of(zones, [&](auto& other) {
        return std::ranges::count(other.addresses, bound) > 0;
      });
  if (!behind_nat) std::erase_if(addresses, std::not_fn(leads_here));
  return addresses;
}

}  // namespace

std::vector<Endpoint> endpoints_of(const Binding& binding, const ListenerSettings& settings,
                                   const LocalityTest& is_own) {
  const auto mapped = settings.public_ports.find(binding.address.port());
  const auto port = mapped == settings.public_ports.end() ? binding.address.port() : mapped->second;
  std::vector<Endpoint> endpoints;
  for (const auto& zone : settings.zones) {
    for (const auto& address : addresses_served(binding, zone, settings.zones, is_own)) {
      endpoints.push_back({zone.name, binding.service, address.ip_text(), port});
    }
  }
  return endpoints;
}

std::vector<AnnouncedZone> announce_zones(const std::vector<Zone>& zones) {
  std::vector<AnnouncedZone> announced;
  for (const auto& zone : zones) {
    announced.push_back({zone.name, {}, zone.allow_private, zone.rebind_address.has_value()});
    for (const auto& address : zone.addresses) {
      announced.back().addresses.push_back(address.ip_text());
    }
  }
  return announced;
}

Announcement announcement_of(const ListenerSettings& settings, std::vector<Endpoint> endpoints) {
  Announcement announcement{announce_zones(settings.zones), std::move(endpoints),
                            network_namespace_id()};
  for (const auto& [bound, announced] : settings.public_ports)
    announcement.mapped_ports.push_back({bound, announced});
  return announcement;
}

}  // namespace canary
