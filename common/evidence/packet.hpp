#pragma once

#include <optional>
#include <string_view>

#include "common/evidence/record.hpp"

// Parses the IP packets that the tap reads. It accepts any bytes, and copies none. Safe on any
// thread.
namespace canary {

struct IpFields {
  std::string_view source;
  std::string_view destination;
  std::uint64_t protocol = 0;
  bool later_fragment = false;
  std::string_view payload;
};

// Nothing unless it is IPv4 or IPv6. The fields view `packet`.
std::optional<IpFields> read_ip(std::string_view packet);

// What an IPv4 or IPv6 packet carries, unless it is an ICMP reply or error. The record views
// `packet`, and has no time. A fragment after the first has no ports, and counts only for UDP.
std::optional<Record> read_packet(std::string_view packet);

}  // namespace canary
