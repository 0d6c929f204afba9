#pragma once

#include <string_view>

#include "common/base/address.hpp"
#include "common/base/port_set.hpp"

// The ports that real firewalls leave open, and the protocols that are usual on them.
// Constant data and pure functions: safe on any thread.
namespace canary {

// What a payload looks like to a filter that reads it.
enum class PayloadFormat : std::uint8_t {
  plain,
  ssh,
  tls,
  http,
  smtp,
  git,
  dns,
  ntp,
  quic,
  stun,
  wireguard
};
constexpr auto payload_format_names = std::to_array<std::string_view>(
    {"plain", "ssh", "tls", "http", "smtp", "git", "dns", "ntp", "quic", "stun", "wireguard"});
constexpr const auto& names_of(PayloadFormat /*any*/) { return payload_format_names; }

PortSet ports_speaking(Transport transport, PayloadFormat format);

// "SSH"; empty for a port with no usual use.
std::string_view use_of_port(Transport transport, std::uint16_t port);

// The ports of DNS, HTTP and HTTPS are left out, since they have checks of their own.
PortSet usual_ports(Transport transport);

// The TCP ports at which proxies listen by default.
PortSet proxy_ports();
// The TCP ports at which a host's services usually listen.
PortSet service_ports();

// Up to 32 of the ports that an engine lists, without those of well-known services, which would
// only log the requests.
PortSet possible_proxy_ports(const PortSet& declared);

// The usual ports, and a few random ones, which a deny-list is unlikely to name.
PortSet default_sweep(Transport transport, std::uint64_t seed);

}  // namespace canary
