#pragma once

#include <string>

#include "common/base/address.hpp"
#include "common/base/bytes.hpp"

// The checksum of IP, ICMP, UDP and TCP (RFC 1071). Pure functions: safe on any thread.
namespace canary {

// What the checksums of TCP, UDP and ICMPv6 take from the IP header.
inline std::string pseudo_header(const Address& source, const Address& peer, int protocol,
                                 std::size_t size) {
  // IPv6 has wider fields in another order, which gives the same sum.
  auto header = std::string(source.ip_bytes()).append(peer.ip_bytes());
  put_number(header, protocol, 2);
  put_number(header, size, 2);
  return header;
}

// Fills in the two zero bytes at `position`. `pseudo` counts too, and has an even length.
inline std::string with_checksum(std::string message, std::size_t position,
                                 const std::string& pseudo = "") {
  const auto summed = pseudo + message + '\0';
  std::uint64_t sum = 0;
  for (std::size_t at = 0; at + 1 < summed.size(); at += 2) sum += to_number(summed.substr(at, 2));
  std::string checksum;
  put_number(checksum, 0xffff - sum % 0xffff, 2);
  return message.replace(position, 2, checksum);
}

}  // namespace canary
