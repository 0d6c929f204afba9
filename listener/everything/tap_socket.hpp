#pragma once

#include <stdexcept>

#include "common/base/port_set.hpp"
#include "common/net/packet_filter.hpp"

// Opens the tap's packet socket, with a kernel filter that never discards a token that only the tap
// can see. Safe on any thread that has CAP_NET_RAW.
namespace canary {

// A packet socket that reads what comes to `address`, from the IP header on, before any firewall of
// this host. The filter discards what is too short for a token, and what goes to `own_udp` or
// `own_tcp` unless it is a SYN. Throws FilterTooLarge or a std::system_error.
Descriptor open_tap(const Address& address, const PortSet& own_udp, const PortSet& own_tcp);

}  // namespace canary
