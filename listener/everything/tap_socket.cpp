#include "listener/everything/tap_socket.hpp"

#include <linux/if_ether.h>
#include <netinet/in.h>

#include "common/base/bytes.hpp"
#include "common/evidence/token.hpp"

namespace canary {
namespace {

constexpr auto keep = PacketFilter::keep;
constexpr auto discard = PacketFilter::discard;

// The index register holds the length of the IP header.
void discard_ports(PacketFilter& filter, const PortSet& own) {
  filter.add(BPF_LD | BPF_H | BPF_IND, 2);
  for (const auto port : own.ports()) filter.end_if(BPF_JEQ, port, discard);
}

PacketFilter filter_for(const Address& address, const PortSet& own_udp, const PortSet& own_tcp) {
  const bool v4 = address.is_v4();
  const auto bytes = address.ip_bytes();
  PacketFilter filter;
  filter.add(BPF_LD | BPF_W | BPF_LEN, 0);
  filter.end_unless(BPF_JGE, (v4 ? 20 : 40) + token_length, discard);
  for (std::size_t at = 0; at < bytes.size(); at += 4) {
    filter.add(BPF_LD | BPF_W | BPF_ABS, (v4 ? 16 : 24) + at);
    filter.end_unless(BPF_JEQ, to_number(bytes.substr(at, 4)), discard);
  }
  if (v4) {
    filter.add(BPF_LD | BPF_H | BPF_ABS, 6);
    filter.end_if(BPF_JSET, 0x1fff, keep);  // a later fragment
    filter.add(BPF_LDX | BPF_B | BPF_MSH, 0);
  } else {
    filter.add(BPF_LDX | BPF_IMM, 40);
  }
  filter.add(BPF_LD | BPF_B | BPF_ABS, v4 ? 9 : 6);
  PacketFilter udp;
  discard_ports(udp, own_udp);
  udp.end_by_text(token_length);  // so that a flood of noise never fills the buffer
  filter.add_if_equal(IPPROTO_UDP, udp);
  filter.end_unless(BPF_JEQ, IPPROTO_TCP, keep);
  filter.add(BPF_LD | BPF_B | BPF_IND, 13);
  filter.end_if(BPF_JSET, 0x02, keep);  // a SYN
  discard_ports(filter, own_tcp);
  filter.add(BPF_RET | BPF_K, keep);
  return filter;
}

}  // namespace

Descriptor open_tap(const Address& address, const PortSet& own_udp, const PortSet& own_tcp) {
  // Bound to one protocol, it gets no copy of what this host sends.
  return filter_for(address, own_udp, own_tcp).open_socket(address.is_v4() ? ETH_P_IP : ETH_P_IPV6);
}

}  // namespace canary
