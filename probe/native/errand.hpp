#pragma once

#include "common/model/checks/request.hpp"
#include "probe/native/doors.hpp"
#include "probe/native/result.hpp"

namespace canary {

// Whether the door can take the errand at all: a SOCKS proxy makes no request, and no other
// relays UDP.
bool takes(const Door& door, const ProbeRequest& errand);

// Sends one errand, whose places have been filled, and tells how far it comes. `proxy` is null for
// a direct one. An answer to a query is `reached` if it holds `listener`, an IPv4 address.
void run_errand(const ProbeRequest& errand, const Url* proxy, const std::string& name,
                const std::string& listener, const Tell& tell);

}  // namespace canary
