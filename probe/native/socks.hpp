#pragma once

#include "probe/native/proxy.hpp"

namespace canary {

// By SOCKS 4, 4a, 5 or 5h. A refusal throws Stopped.
ByteStream socks_tunnel(const Url& proxy, const Url& target, bool address_as_name);

// By SOCKS 5's UDP ASSOCIATE. Returns the reply, still in its wrapping.
std::string relay_datagram(const Url& proxy, const Url& target, const std::string& bytes);

}  // namespace canary
