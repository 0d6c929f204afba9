#include "launcher/local/filters.hpp"

#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <netinet/in.h>

#include "common/base/bytes.hpp"
#include "common/evidence/token.hpp"

namespace canary {
namespace {

constexpr auto match = PacketFilter::keep;
constexpr auto no_match = PacketFilter::discard;
constexpr unsigned load_word = BPF_LD | BPF_W | BPF_ABS;
constexpr std::uint32_t ipv6_header_bytes = 40;

constexpr std::uint32_t about_packet(int item) {
  return static_cast<std::uint32_t>(SKF_AD_OFF + item);
}

// `start` is the offset of the IP header.
void match_destinations(PacketFilter& filter, std::span<const Address> addresses,
                        std::uint32_t start) {
  for (const auto& address : addresses) {
    PacketFilter inner;
    inner.keep_if_bytes(start + (address.is_v4() ? 16 : 24), address.ip_bytes());
    filter.add(load_word, about_packet(SKF_AD_PROTOCOL));
    filter.add_if_equal(address.is_v4() ? ETH_P_IP : ETH_P_IPV6, inner);
  }
}

// Leaves the IP header's length in the index register, and its protocol in the accumulator.
void read_ip_header(PacketFilter& filter, std::uint32_t start) {
  PacketFilter ipv4;
  ipv4.add(BPF_LDX | BPF_B | BPF_MSH, start);
  ipv4.add(BPF_LD | BPF_B | BPF_ABS, start + 9);
  ipv4.add(BPF_JMP | BPF_JA, 4);  // past the steps for IPv6
  filter.add(load_word, about_packet(SKF_AD_PROTOCOL));
  filter.add_if_equal(ETH_P_IP, ipv4);
  filter.end_unless(BPF_JEQ, ETH_P_IPV6, no_match);
  filter.add(BPF_LDX | BPF_IMM, ipv6_header_bytes);
  filter.add(BPF_LD | BPF_B | BPF_ABS, start + 6);
}

// Compares the label at `at` after the index register. A resolver may change the case of any
// letter.
void match_label(PacketFilter& filter, std::uint32_t at, std::string_view label) {
  constexpr std::uint32_t lower_case = 0x20202020;
  const auto bytes = static_cast<char>(label.size()) + std::string(label);
  PacketFilter rest;
  rest.add(BPF_RET | BPF_K, match);
  for (std::uint32_t end = bytes.size(); end > 0; end -= 4) {
    PacketFilter word;
    word.add(BPF_LD | BPF_W | BPF_IND, at + end - 4);
    word.add(BPF_ALU | BPF_OR | BPF_K, lower_case);
    word.add_if_equal(to_number(bytes.substr(end - 4, 4)) | lower_case, rest);
    rest = word;
  }
  filter.add(BPF_LD | BPF_B | BPF_IND, at);
  filter.end_if(BPF_JEQ, 0, no_match);
  filter.add_if_equal(label.size(), rest);
}

void require_leaving(PacketFilter& filter, std::span<const NetworkLink> outer) {
  filter.add(load_word, about_packet(SKF_AD_PKTTYPE));
  filter.end_unless(BPF_JEQ, PACKET_OUTGOING, no_match);
  filter.add(load_word, about_packet(SKF_AD_IFINDEX));
  for (std::size_t i = 0; i < outer.size(); ++i) {
    PacketFilter found;
    found.add(BPF_JMP | BPF_JA, 3 * (outer.size() - i - 1) + 1);  // past the others, and the end
    filter.add_if_equal(outer[i].index, found);
  }
  filter.add(BPF_RET | BPF_K, no_match);
}

}  // namespace

PacketFilter diverting_filter(std::span<const Address> addresses, std::string_view zone_label) {
  static_assert((zone_label_length + 1) % 4 == 0);
  constexpr int most_labels = 8;  // a query with more still leaves, and is seen to
  constexpr std::uint32_t name_at = ETH_HLEN + 8 + 12;
  PacketFilter filter;
  match_destinations(filter, addresses, ETH_HLEN);
  read_ip_header(filter, ETH_HLEN);
  // If an answer finds its socket closed, the ICMP error that quotes it must not leave either.
  for (const auto& [protocol, before_quoted_udp] :
       {std::pair(unsigned{IPPROTO_ICMP}, 28U), {IPPROTO_ICMPV6, 48U}}) {
    PacketFilter error;
    error.add(BPF_LD | BPF_IMM, before_quoted_udp);
    error.add(BPF_ALU | BPF_ADD | BPF_X, 0);
    error.add(BPF_MISC | BPF_TAX, 0);
    error.add(BPF_LD | BPF_IMM, IPPROTO_UDP);
    filter.add_if_equal(protocol, error);
  }
  filter.end_unless(BPF_JEQ, IPPROTO_UDP, no_match);
  PacketFilter answer;
  answer.add(BPF_JMP | BPF_JA, 3);  // past the test of the destination's port
  filter.add(BPF_LD | BPF_H | BPF_IND, ETH_HLEN);
  filter.add_if_equal(53, answer);
  filter.add(BPF_LD | BPF_H | BPF_IND, ETH_HLEN + 2);
  filter.end_unless(BPF_JEQ, 53, no_match);
  for (int i = 0; i < most_labels; ++i) {
    match_label(filter, name_at, zone_label);
    filter.add(BPF_LD | BPF_B | BPF_IND, name_at);
    filter.add(BPF_ALU | BPF_ADD, 1);
    filter.add(BPF_ALU | BPF_ADD | BPF_X, 0);
    filter.add(BPF_MISC | BPF_TAX, 0);
  }
  filter.add(BPF_RET | BPF_K, no_match);
  return filter;
}

PacketFilter watching_filter(std::span<const Address> addresses, std::span<const NetworkLink> outer,
                             std::span<const std::uint32_t> ignored) {
  PacketFilter filter;
  filter.add(load_word, about_packet(SKF_AD_IFINDEX));
  for (const auto index : ignored) filter.end_if(BPF_JEQ, index, no_match);
  match_destinations(filter, addresses, 0);
  require_leaving(filter, outer);
  read_ip_header(filter, 0);
  filter.add(BPF_LD | BPF_H | BPF_IND, 2);
  for (const std::uint32_t port : {53, 853}) filter.end_if(BPF_JEQ, port, match);
  // A request to a proxy is short, and a busy machine's uploads would fill the buffer.
  filter.add(BPF_LD | BPF_W | BPF_LEN, 0);
  filter.end_if(BPF_JGT, 1200, no_match);
  filter.end_by_text(token_length);
  return filter;
}

PacketFilter departure_filter(std::span<const NetworkLink> outer) {
  PacketFilter filter;
  require_leaving(filter, outer);
  filter.add(BPF_RET | BPF_K, departure_bytes);
  return filter;
}

}  // namespace canary
