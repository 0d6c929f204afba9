#pragma once

#include <functional>

#include "listener/settings.hpp"

// Works out which public endpoints lead to each bound socket, for the node's announcement. The
// functions depend only on their arguments, so any thread may call them.
namespace canary {

using LocalityTest = std::function<bool(const Address&)>;

// The endpoints that lead to a bound socket. Of a zone's addresses, a node serves those that are
// its own; one that has none of them is behind NAT, and must answer for all.
std::vector<Endpoint> endpoints_of(const Binding& binding, const ListenerSettings& settings,
                                   const LocalityTest& is_own);

std::vector<AnnouncedZone> announce_zones(const std::vector<Zone>& zones);
Announcement announcement_of(const ListenerSettings& settings, std::vector<Endpoint> endpoints);

}  // namespace canary
