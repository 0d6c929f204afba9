#pragma once

#include <string>

#include "common/base/address.hpp"
#include "common/net/request_reader.hpp"

// Tells a client on this machine from one that a proxy on this machine has brought in. A doubt
// counts as remote. Pure functions: safe on any thread.
namespace canary {

// Whether the URL's host is `localhost` or a loopback address.
bool is_loopback_url(const std::string& url);

// Both ends are on loopback, the client asked for a loopback host, and there is no sign of a proxy.
bool is_local_request(const RequestParts& request, const Address& source,
                      const Address& destination);

}  // namespace canary
