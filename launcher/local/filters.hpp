#pragma once

#include <span>

#include "common/net/packet_filter.hpp"
#include "launcher/local/links.hpp"

// The packet filters of a run with --local. Pure functions: safe on any thread.
namespace canary {

// The first label of a run's zone has this many letters and digits, and is random.
constexpr std::size_t zone_label_length = 11;

// For an uplink's egress. It matches the frames for `addresses`, and DNS over UDP about a name
// with that label, and no others.
PacketFilter diverting_filter(std::span<const Address> addresses, std::string_view zone_label);

// For a packet socket on all links but those of `ignored`. It keeps what is for `addresses`; and of
// what leaves by the `outer` ones, DNS and whatever may hold a token.
PacketFilter watching_filter(std::span<const Address> addresses, std::span<const NetworkLink> outer,
                             std::span<const std::uint32_t> ignored);

// Enough of a packet for its headers and a byte more.
constexpr std::uint32_t departure_bytes = 256;

// For a packet socket. It keeps the start of all that leaves by the `outer` links.
PacketFilter departure_filter(std::span<const NetworkLink> outer);

}  // namespace canary
