#include "common/evidence/packet.hpp"

#include <netinet/in.h>

#include "common/base/address.hpp"
#include "common/base/bytes.hpp"

namespace canary {
namespace {

constexpr unsigned syn_flag = 0x02;
constexpr std::size_t icmp_header_bytes = 8;

// A length of zero is left by offloading, in a packet that is too long for the field. What follows
// any other is the link's padding.
std::string_view cut_to(std::string_view bytes, std::size_t length) {
  return length == 0 ? bytes : bytes.substr(0, length);
}

std::optional<IpFields> read_ipv4(std::string_view packet) {
  ByteReader header(packet);
  const auto header_bytes = (header.number(1) & 15U) * 4;
  header.take(1);
  const auto whole = cut_to(packet, header.number(2));
  header.take(2);
  IpFields ip{.later_fragment = (header.number(2) & 0x1fffU) != 0};
  header.take(1);
  ip.protocol = header.number(1);
  header.take(2);
  ip.source = header.take(4);
  ip.destination = header.take(4);
  if (!header.ok() || header_bytes < 20 || header_bytes > whole.size()) return std::nullopt;
  ip.payload = whole.substr(header_bytes);
  return ip;
}

std::optional<IpFields> read_ipv6(std::string_view packet) {
  ByteReader header(packet);
  header.take(4);
  const auto length = header.number(2);
  IpFields ip{.protocol = header.number(1)};
  header.take(1);
  ip.source = header.take(16);
  ip.destination = header.take(16);
  ByteReader rest(cut_to(header.rest(), length));
  while (rest.ok() && !ip.later_fragment &&
         (ip.protocol == IPPROTO_HOPOPTS || ip.protocol == IPPROTO_ROUTING ||
          ip.protocol == IPPROTO_DSTOPTS || ip.protocol == IPPROTO_FRAGMENT)) {
    const bool fragment = ip.protocol == IPPROTO_FRAGMENT;
    ip.protocol = rest.number(1);
    const auto more_bytes = rest.number(1) * 8;
    ip.later_fragment = (rest.number(2) >> 3U) != 0 && fragment;
    rest.take(4 + (fragment ? 0 : more_bytes));
  }
  if (!header.ok() || !rest.ok()) return std::nullopt;
  ip.payload = rest.rest();
  return ip;
}

// An echo reply or an error repeats what this host sent, so a token in it is not a leak. The
// probe's messages of other types start with a line feed, where an error has the IP header that it
// quotes.
bool is_senders_own(std::string_view icmp, bool v4) {
  ByteReader reader(icmp);
  const auto type = reader.number(1);
  const unsigned echo_request = v4 ? 8 : 128;
  const unsigned echo_reply = v4 ? 0 : 129;
  reader.take(icmp_header_bytes - 1);
  return type == echo_request || (type != echo_reply && reader.take(1) == "\n");
}

}  // namespace

std::optional<IpFields> read_ip(std::string_view packet) {
  const auto version = to_number(packet.substr(0, 1)) >> 4U;
  return version == 4 ? read_ipv4(packet) : version == 6 ? read_ipv6(packet) : std::nullopt;
}

std::optional<Record> read_packet(std::string_view packet) {
  const auto ip = read_ip(packet);
  if (!ip || (ip->later_fragment && ip->protocol != IPPROTO_UDP)) return std::nullopt;

  const bool v4 = ip->source.size() == 4;
  Record record{.kind = RecordKind::udp, .unfinished = ip->later_fragment, .tapped = true};
  ByteReader reader(ip->payload);
  const bool has_ports =
      !ip->later_fragment && (ip->protocol == IPPROTO_UDP || ip->protocol == IPPROTO_TCP);
  record.source = Address(ip->source, has_ports ? reader.number(2) : 0).packed();
  record.destination = Address(ip->destination, has_ports ? reader.number(2) : 0).packed();
  if (ip->protocol == IPPROTO_UDP) {
    reader.take(has_ports ? 4 : 0);
  } else if (ip->protocol == IPPROTO_TCP) {
    reader.take(8);
    const auto header_bytes = (reader.number(1) >> 4U) * 4;
    record.kind = RecordKind::tcp;
    record.in_syn = (reader.number(1) & syn_flag) != 0;
    if (header_bytes < 20) return std::nullopt;
    reader.take(header_bytes - 14);
  } else if (ip->protocol == (v4 ? int{IPPROTO_ICMP} : int{IPPROTO_ICMPV6})) {
    if (!is_senders_own(ip->payload, v4)) return std::nullopt;
    record.kind = RecordKind::icmp;
    reader.take(icmp_header_bytes);
  } else {
    record.kind = RecordKind::ip;
    record.destination = Address(ip->destination, ip->protocol).packed();
  }
  if (!reader.ok()) return std::nullopt;
  record.raw = reader.rest();
  return record;
}

}  // namespace canary
