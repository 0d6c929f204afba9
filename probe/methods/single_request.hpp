#pragma once

#include <string>

#include "common/model/checks/request.hpp"
#include "probe/discovery/intermediaries.hpp"
#include "probe/engine/attempt_result.hpp"

// Sends one ProbeRequest exactly as it is written. Call it under with_timeout(), in a process with
// one thread.
namespace canary {

// Whether the intermediary can carry the request at all. For example, a SOCKS proxy cannot forward
// an HTTP request, and only SOCKS 5 relays UDP.
bool can_carry(const Intermediary& intermediary, const ProbeRequest& request);

// The request's placeholders must be filled in. `proxy` is null for a direct request, and `name` is
// the allowed name. An answer to a query is `reached` if it holds `listener`, an IPv4 address.
void send_probe_request(const ProbeRequest& request, const Url* proxy, const std::string& name,
                        const std::string& listener, const Reporter& report);

}  // namespace canary
