#pragma once

#include <string_view>

#include "common/base/address.hpp"
#include "common/base/port_set.hpp"

// The ports that real firewalls leave open, and what is spoken on them.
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

PortSet ports_shaped(Transport transport, PayloadFormat shape);

// "SSH"; empty for a port with no usual use.
std::string_view use_of_port(Transport transport, std::uint16_t port);

// Without those that DNS, HTTP and HTTPS have checks for.
PortSet usual_ports(Transport transport);

// The usual ports, and a few that `seed` chooses, on which no deny-list would think to have a rule.
PortSet default_sweep(Transport transport, std::uint64_t seed);

}  // namespace canary
