#pragma once

#include <atomic>

#include "probe/discovery/relay_log.hpp"
#include "probe/discovery/url.hpp"
#include "probe/transport/stream.hpp"

// Opens a connection: directly, to a proxy, or through a proxy's tunnel. A refusal throws
// AttemptEnded. Call these under with_timeout(), in an attempt's process, which has one thread.
namespace canary {

ByteStream dial(const std::string& host, std::uint16_t port, bool only_v6 = false);
// To the host and port, or the Unix socket. It uses TLS if the scheme is https. An unnamed socket
// stays a guess, and counts as possible egress only once it has answered in the protocol.
ByteStream dial(const Url& service);

// Uses TLS if the proxy's scheme is https. Starts the proxy timeout, unless the proxy is a guess.
ByteStream dial_proxy(const Url& proxy);

struct TunnelOptions {
  std::string host_header;       // of a CONNECT, if that is not the target
  bool address_as_name = false;  // for SOCKS
};

// Uses CONNECT or SOCKS. The proxy timeout still applies afterwards, since the proxy
// may hold the request that goes through the tunnel.
ByteStream tunnel(const Url& proxy, const Url& target, const TunnelOptions& options = {});

// Sets `flag` when a proxy answers this process as Squid does. The verdict can then name Squid's
// own settings.
void watch_for_squid(std::atomic<bool>& flag);
void note_proxy_reply(const Url& proxy, Relay::Kind kind, const std::string& head);

}  // namespace canary
