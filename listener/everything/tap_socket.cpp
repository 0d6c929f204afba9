#include "listener/everything/tap_socket.hpp"

#include <linux/filter.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <netinet/in.h>

#include "common/base/bytes.hpp"
#include "common/base/files.hpp"
#include "common/evidence/token.hpp"

namespace canary {
namespace {

// Taken only while packets wait. The kernel doubles it.
constexpr int buffer_bytes = 32 << 20;
constexpr std::uint32_t keep = 0xffffffff;
constexpr std::uint32_t discard = 0;

// Classic BPF, which needs no privilege of its own.
class Filter {
 public:
  void add(unsigned code, std::uint32_t value) {
    steps_.push_back({static_cast<std::uint16_t>(code), 0, 0, value});
  }
  void end_if(unsigned test, std::uint32_t value, std::uint32_t verdict) {
    branch(test, value, 0, verdict);
  }
  void end_unless(unsigned test, std::uint32_t value, std::uint32_t verdict) {
    branch(test, value, 1, verdict);
  }

  // The index register holds the length of the IP header.
  void discard_ports(const PortSet& own) {
    add(BPF_LD | BPF_H | BPF_IND, 2);
    for (const auto port : own.ports()) end_if(BPF_JEQ, port, discard);
  }

  // Keeps only a packet that could hold a token, so that a flood of noise never fills the buffer.
  // Wherever a token is, one of the eight-byte samples lies inside it, and each of its
  // characters is from 0x30 to 0x7f. A load past the packet's end discards it.
  void end_by_samples() {
    constexpr std::uint32_t longest_sampled = 1500;
    constexpr std::uint32_t spacing = token_length - 7;
    add(BPF_LD | BPF_W | BPF_LEN, 0);
    end_if(BPF_JGT, longest_sampled, keep);
    for (std::uint32_t at = spacing; at < longest_sampled; at += spacing) {
      add_text_test(at, 5);
      add_text_test(at + 4, 1);
      add(BPF_RET | BPF_K, keep);
    }
    add(BPF_RET | BPF_K, discard);
  }

  void add_if_equal(std::uint32_t value, const Filter& inner) {
    steps_.push_back({BPF_JMP | BPF_JEQ | BPF_K, 1, 0, value});
    add(BPF_JMP | BPF_JA, inner.steps_.size());
    steps_.insert(steps_.end(), inner.steps_.begin(), inner.steps_.end());
  }

  void attach(const Descriptor& socket) {
    const sock_fprog program{static_cast<unsigned short>(steps_.size()), steps_.data()};
    if (setsockopt(socket.get(), SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof program) == 0)
      return;
    if (errno != ENOMEM) throw_errno("cannot filter a packet socket");
    throw FilterTooLarge(
        "the packet filter needs more memory than net.core.optmem_max allows.\nRun `sysctl -w "
        "net.core.optmem_max=131072`, and put that setting in /etc/sysctl.d/.");
  }

 private:
  // Skips that many steps after its own four, unless the word at `at` after the IP header is text.
  // The kernel charges the filter to net.core.optmem_max as translated, and a load by the index
  // register takes a third less there than one at a fixed offset.
  void add_text_test(std::uint32_t at, std::uint8_t skip) {
    constexpr std::uint32_t high_bits = 0x80808080;
    add(BPF_LD | BPF_W | BPF_IND, at);
    steps_.push_back(
        {BPF_JMP | BPF_JSET | BPF_K, static_cast<std::uint8_t>(skip + 2), 0, high_bits});
    add(BPF_ALU | BPF_SUB | BPF_K, 0x30303030);  // a lower byte wraps, which sets its high bit
    steps_.push_back({BPF_JMP | BPF_JSET | BPF_K, skip, 0, high_bits});
  }

  void branch(unsigned test, std::uint32_t value, std::uint8_t skip_if_true,
              std::uint32_t verdict) {
    steps_.push_back({static_cast<std::uint16_t>(BPF_JMP | test | BPF_K), skip_if_true,
                      static_cast<std::uint8_t>(1 - skip_if_true), value});
    add(BPF_RET | BPF_K, verdict);
  }

  std::vector<sock_filter> steps_;
};

Filter filter_for(const Address& address, const PortSet& own_udp, const PortSet& own_tcp) {
  const bool v4 = address.is_v4();
  const auto bytes = address.ip_bytes();
  Filter filter;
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
  Filter udp;
  udp.discard_ports(own_udp);
  udp.end_by_samples();
  filter.add_if_equal(IPPROTO_UDP, udp);
  filter.end_unless(BPF_JEQ, IPPROTO_TCP, keep);
  filter.add(BPF_LD | BPF_B | BPF_IND, 13);
  filter.end_if(BPF_JSET, 0x02, keep);  // a SYN
  filter.discard_ports(own_tcp);
  filter.add(BPF_RET | BPF_K, keep);
  return filter;
}

}  // namespace

Descriptor open_tap(const Address& address, const PortSet& own_udp, const PortSet& own_tcp) {
  // With no protocol it reads nothing until it is bound, by when it has its filter.
  Descriptor tap(socket(AF_PACKET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!tap) throw_errno("cannot open a packet socket");
  if (setsockopt(tap.get(), SOL_SOCKET, SO_RCVBUFFORCE, &buffer_bytes, sizeof buffer_bytes) != 0)
    setsockopt(tap.get(), SOL_SOCKET, SO_RCVBUF, &buffer_bytes, sizeof buffer_bytes);
  // Bound to one protocol, it gets no copy of what this host sends.
  const sockaddr_ll link{.sll_family = AF_PACKET,
                         .sll_protocol = htons(address.is_v4() ? ETH_P_IP : ETH_P_IPV6)};
  filter_for(address, own_udp, own_tcp).attach(tap);
  if (bind(tap.get(), reinterpret_cast<const sockaddr*>(&link), sizeof link) != 0)
    throw_errno("cannot set up a packet socket");
  return tap;
}

}  // namespace canary
