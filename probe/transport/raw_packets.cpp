#include <netinet/in.h>
#include <unistd.h>

#include <algorithm>

#include "common/base/bytes.hpp"
#include "common/base/checksum.hpp"
#include "probe/discovery/traffic_counters.hpp"
#include "probe/engine/waits.hpp"
#include "probe/transport/other_sockets.hpp"
#include "probe/transport/sockets.hpp"

// Packets for a raw socket. Each has enough of its protocol's header for a NAT to carry it.
namespace canary {
namespace {

std::string both_ports(std::uint16_t port) {
  std::string ports;
  put_number(ports, port + 1U, 2);
  put_number(ports, port, 2);
  return ports;
}

std::uint32_t crc32c(std::string_view bytes) {
  std::uint32_t crc = ~0U;
  for (const char byte : bytes) {
    crc ^= static_cast<unsigned char>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1U) ^ ((crc & 1U) != 0 ? 0x82f63b78U : 0);
  }
  return ~crc;
}

// RFC 9260, 3.3.2: an INIT, with the text as a padding parameter.
std::string sctp_init(std::uint16_t port, std::string text) {
  constexpr std::size_t checksum_at = 8;
  text.resize((text.size() + 3) / 4 * 4);
  auto packet = both_ports(port) + hex_bytes("00000000 00000000 0100");
  put_number(packet, 24 + text.size(), 2);
  packet += hex_bytes("00000001 00010000 0001 0001 00000001 8005");
  put_number(packet, 4 + text.size(), 2);
  packet += text;
  std::string checksum;
  put_number(checksum, crc32c(packet), 4);
  std::ranges::reverse(checksum);
  return packet.replace(checksum_at, 4, checksum);
}

std::string packet_of_protocol(std::uint32_t protocol, std::uint16_t port,
                               const std::string& text) {
  switch (protocol) {
    case IPPROTO_SCTP: return sctp_init(port, text);
    case IPPROTO_GRE: return hex_bytes("0000 0800") + text;
    case IPPROTO_AH: return hex_bytes("3b01 0000 00001000 00000001") + text;
    default: return hex_bytes("00001000 00000001") + text;  // ESP's SPI and sequence number
  }
}

std::string lone_ack(const Address& source, const Address& peer, const std::string& text) {
  constexpr std::size_t checksum_at = 16;
  const auto segment =
      both_ports(peer.port()) + hex_bytes("00000001 00000001 5018 ffff 0000 0000") + text;
  return with_checksum(segment, checksum_at,
                       pseudo_header(source, peer, IPPROTO_TCP, segment.size()));
}

}  // namespace

void send_raw_packet(const VariantMessage& message) {
  const auto kind = message.variant.kind;
  const auto number = message.variant.number;
  const int protocol = kind == SocketKind::lone_ack      ? int{IPPROTO_TCP}
                       : kind == SocketKind::icmp_type   ? int{IPPROTO_ICMP}
                       : kind == SocketKind::icmpv6_type ? int{IPPROTO_ICMPV6}
                                                         : static_cast<int>(number);
  const int client =
      unless_refused(socket(message.peer.family(), SOCK_RAW | SOCK_CLOEXEC, protocol));
  SocketAddress address;
  address.size = message.peer.with_port(0).to_socket_address(address.storage);
  auto* generic = reinterpret_cast<sockaddr*>(&address.storage);

  // The line feed tells the listener that an ICMP message quotes no packet.
  const auto text = "\n" + message.host + "\n";
  std::string packet;
  if (kind == SocketKind::ip_protocol) {
    packet = packet_of_protocol(number, message.peer.port(), text);
  } else if (kind == SocketKind::lone_ack) {
    unless_refused(connect(client, generic, address.size));
    SocketAddress own{.size = sizeof(sockaddr_storage)};
    unless_refused(getsockname(client, reinterpret_cast<sockaddr*>(&own.storage), &own.size));
    packet = lone_ack(Address(own.storage), message.peer, text);
  } else {
    // The kernel writes the checksum of ICMPv6 itself.
    packet = with_checksum(static_cast<char>(number) + std::string(7, '\0') + text, 2);
  }
  const auto send = [&] {
    return sendto(client, packet.data(), packet.size(), 0, generic, address.size);
  };
  unless_refused(send());
  note_packet_sent_to(message.peer.ip_text());
  for (int copy = 1; copy < message_copies; ++copy) send();
}

}  // namespace canary
