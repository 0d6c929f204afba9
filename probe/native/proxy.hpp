#pragma once

#include "probe/native/stream.hpp"
#include "probe/native/url.hpp"

namespace canary {

ByteStream dial(const std::string& host, std::uint16_t port, bool only_v6 = false);

// With TLS, if the proxy's scheme is https. Unless it is a guess, the proxy is awaited from here
// on.
ByteStream dial_proxy(const Url& proxy);

struct TunnelOptions {
  std::string host_header;       // of a CONNECT, if that is not the target
  bool address_as_name = false;  // for SOCKS
};

// By CONNECT or SOCKS. A refusal throws Stopped. The proxy is still awaited afterwards, since it
// may hold the request that goes through the tunnel.
ByteStream tunnel(const Url& proxy, const Url& target, const TunnelOptions& options = {});

}  // namespace canary
