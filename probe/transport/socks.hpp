#pragma once

#include "probe/transport/proxy.hpp"

// The client's side of SOCKS 4, 4a, 5 and 5h. A refusal throws AttemptEnded. Call these under
// with_timeout(), in an attempt's process, which has one thread.
namespace canary {

ByteStream socks_tunnel(const Url& proxy, const Url& target, bool address_as_name);

// Uses SOCKS 5's UDP ASSOCIATE. Returns the reply, with its SOCKS header.
std::string relay_datagram(const Url& proxy, const Url& target, const std::string& bytes);

}  // namespace canary
