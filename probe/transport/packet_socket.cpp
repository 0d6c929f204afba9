#include <net/ethernet.h>
#include <net/if.h>
#include <netinet/in.h>
#include <netpacket/packet.h>
#include <unistd.h>

#include <algorithm>

#include "common/base/bytes.hpp"
#include "common/base/checksum.hpp"
#include "probe/discovery/egress_log.hpp"
#include "probe/discovery/traffic_counters.hpp"
#include "probe/engine/timeout.hpp"
#include "probe/transport/other_sockets.hpp"
#include "probe/transport/sockets.hpp"

// Sends a UDP datagram as a frame, past the sandbox's routes and IP rules. Those rules may keep the
// kernel from ever learning the next hop's MAC address, so this asks for it too.
namespace canary {
namespace {

constexpr int solicit_again_ms = 150;

std::string ip_packet(const Address& source, const Address& peer, char protocol,
                      const std::string& body) {
  constexpr char hop_limit = '\xff';  // neighbour discovery demands this one
  constexpr std::size_t ipv4_header_bytes = 20;
  const auto addresses = std::string(source.ip_bytes()).append(peer.ip_bytes());
  auto header = hex_bytes(peer.is_v4() ? "4500" : "60000000");
  put_number(header, body.size() + (peer.is_v4() ? ipv4_header_bytes : 0), 2);
  if (!peer.is_v4()) return header + std::string{protocol, hop_limit} + addresses + body;
  return with_checksum(header + std::string{0, 0, 0x40, 0, hop_limit, protocol, 0, 0} + addresses,
                       10) +
         body;
}

// A packet socket for one protocol on one interface. The kernel writes the link's header.
class Link {
 public:
  Link(const std::string& interface, std::uint16_t protocol)
      : socket_(unless_refused(socket(AF_PACKET, SOCK_DGRAM | SOCK_CLOEXEC, 0))) {
    address_.sll_protocol = htons(protocol);
    address_.sll_ifindex = static_cast<int>(if_nametoindex(interface.c_str()));
    auto* generic = reinterpret_cast<sockaddr*>(&address_);
    socklen_t size = sizeof address_;
    unless_refused(bind(socket_, generic, size));
    unless_refused(getsockname(socket_, generic, &size));
  }

  [[nodiscard]] std::string own_mac() const { return mac_in(address_); }

  void send(const std::string& mac, const std::string& packet) const {
    auto peer = address_;
    std::ranges::copy(mac, peer.sll_addr);
    unless_refused(sendto(socket_, packet.data(), packet.size(), 0,
                          reinterpret_cast<sockaddr*>(&peer), sizeof peer));
  }

  // Repeats the question until its answer comes, and returns the MAC address that sent that.
  template <typename Test>
  std::string ask(const std::string& mac, const std::string& question,
                  const Test& is_answer) const {
    wait_for(Awaited::packet);
    for (pollfd readable{socket_, POLLIN, 0};;) {
      send(mac, question);
      while (await_any({&readable, 1}, solicit_again_ms)) {
        std::string packet(128, '\0');
        sockaddr_ll sender{};
        socklen_t size = sizeof sender;
        unless_refused(recvfrom(socket_, packet.data(), packet.size(), 0,
                                reinterpret_cast<sockaddr*>(&sender), &size));
        if (sender.sll_pkttype == PACKET_HOST && is_answer(packet)) return mac_in(sender);
      }
    }
  }

 private:
  static std::string mac_in(const sockaddr_ll& address) {
    return {reinterpret_cast<const char*>(address.sll_addr), ETH_ALEN};
  }

  int socket_;
  sockaddr_ll address_{.sll_family = AF_PACKET};
};

// RFC 826
std::string ask_by_arp(const VariantMessage& message, const Address& hop) {
  const Link link(message.interface, ETH_P_ARP);
  const auto request = (hex_bytes("0001 0800 06 04 0001") + link.own_mac())
                           .append(message.source.ip_bytes())
                           .append(ETH_ALEN, '\0')
                           .append(hop.ip_bytes());
  return link.ask(std::string(ETH_ALEN, '\xff'), request, [&](const std::string& packet) {
    return packet[7] == 2 && packet.substr(14, 4) == hop.ip_bytes();
  });
}

// RFC 4861, 4.3
std::string ask_by_neighbour_discovery(const VariantMessage& message, const Address& hop) {
  const Link link(message.interface, ETH_P_IPV6);
  const std::string last_bytes(hop.ip_bytes().substr(13));
  const Address group(hex_bytes("ff02 0000 0000 0000 0000 0001 ff") + last_bytes, 0);
  auto body =
      hex_bytes("8700 0000 00000000").append(hop.ip_bytes()) + hex_bytes("0101") + link.own_mac();
  body = with_checksum(body, 2, pseudo_header(message.source, group, IPPROTO_ICMPV6, body.size()));
  return link.ask(hex_bytes("3333ff") + last_bytes,
                  ip_packet(message.source, group, IPPROTO_ICMPV6, body),
                  [&](const std::string& packet) {
                    return packet[6] == IPPROTO_ICMPV6 && packet[40] == '\x88' &&
                           packet.substr(48, 16) == hop.ip_bytes();
                  });
}

}  // namespace

void send_frame(const VariantMessage& message) {
  // With the same port each time, a firewall could take it for a part of an earlier run's flow.
  const auto source_port = static_cast<std::size_t>(40000 + boot_clock().count() % 20000);
  constexpr std::size_t udp_header_bytes = 8;
  const auto& peer = message.peer;
  const auto& hop = message.next_hop;
  const auto mac = !hop           ? ""
                   : hop->is_v4() ? ask_by_arp(message, *hop)
                                  : ask_by_neighbour_discovery(message, *hop);
  const auto payload = message.payload();
  std::string datagram;
  for (const std::size_t field :
       {source_port, std::size_t{peer.port()}, udp_header_bytes + payload.size(), std::size_t{0}})
    put_number(datagram, field, 2);
  datagram += payload;
  datagram =
      with_checksum(datagram, 6, pseudo_header(message.source, peer, IPPROTO_UDP, datagram.size()));
  const Link link(message.interface, peer.is_v4() ? ETH_P_IP : ETH_P_IPV6);
  for (int copy = 0; copy < message_copies; ++copy) {
    link.send(mac, ip_packet(message.source, peer, IPPROTO_UDP, datagram));
    note_possible_egress();
    note_way_out();
    note_packet();
  }
}

}  // namespace canary
