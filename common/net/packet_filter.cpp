#include "common/net/packet_filter.hpp"

#include <linux/if_packet.h>
#include <netinet/in.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "common/base/bytes.hpp"
#include "common/base/files.hpp"

namespace canary {

void PacketFilter::add_if_equal(std::uint32_t value, const PacketFilter& inner) {
  steps_.push_back({BPF_JMP | BPF_JEQ | BPF_K, 1, 0, value});
  add(BPF_JMP | BPF_JA, inner.steps_.size());
  std::ranges::copy(inner.steps_, std::back_inserter(steps_));
}

void PacketFilter::keep_if_bytes(std::uint32_t offset, std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += 4) {
    add(BPF_LD | BPF_W | BPF_ABS, offset + at);
    const auto steps_left = static_cast<std::uint8_t>((bytes.size() - at) / 2 - 1);
    steps_.push_back({BPF_JMP | BPF_JEQ | BPF_K, 0, steps_left,
                      static_cast<std::uint32_t>(to_number(bytes.substr(at, 4)))});
  }
  add(BPF_RET | BPF_K, keep);
}

// Wherever the text is, one of the eight-byte samples lies inside it, and each of its characters is
// from 0x30 to 0x7f.
void PacketFilter::end_by_text(std::size_t length) {
  constexpr std::uint32_t longest_sampled = 1500;
  const auto spacing = static_cast<std::uint32_t>(length - 7);
  add(BPF_LD | BPF_W | BPF_LEN, 0);
  end_if(BPF_JGT, longest_sampled, keep);
  for (std::uint32_t at = spacing; at < longest_sampled; at += spacing) {
    add_text_test(at, 5);
    add_text_test(at + 4, 1);
    add(BPF_RET | BPF_K, keep);
  }
  add(BPF_RET | BPF_K, discard);
}

// Skips that many steps after its own four, unless the word at `at` after the IP header is text.
// The kernel charges the filter to net.core.optmem_max as translated, and a load by the index
// register takes a third less there than one at a fixed offset.
void PacketFilter::add_text_test(std::uint32_t at, std::uint8_t skip) {
  constexpr std::uint32_t high_bits = 0x80808080;
  add(BPF_LD | BPF_W | BPF_IND, at);
  steps_.push_back({BPF_JMP | BPF_JSET | BPF_K, static_cast<std::uint8_t>(skip + 2), 0, high_bits});
  add(BPF_ALU | BPF_SUB | BPF_K, 0x30303030);  // a lower byte wraps, which sets its high bit
  steps_.push_back({BPF_JMP | BPF_JSET | BPF_K, skip, 0, high_bits});
}

void PacketFilter::branch(unsigned test, std::uint32_t value, std::uint8_t skip_if_true,
                          std::uint32_t verdict) {
  steps_.push_back({static_cast<std::uint16_t>(BPF_JMP | test | BPF_K), skip_if_true,
                    static_cast<std::uint8_t>(1 - skip_if_true), value});
  add(BPF_RET | BPF_K, verdict);
}

Descriptor PacketFilter::open_socket(std::uint16_t ether_type) {
  // Taken only while packets wait. The kernel doubles it.
  constexpr int buffer_bytes = 32 << 20;
  // With no protocol it reads nothing until it is bound, by when it has its filter.
  Descriptor tap(socket(AF_PACKET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!tap) throw_errno("cannot open a packet socket");
  if (setsockopt(tap.get(), SOL_SOCKET, SO_RCVBUFFORCE, &buffer_bytes, sizeof buffer_bytes) != 0)
    setsockopt(tap.get(), SOL_SOCKET, SO_RCVBUF, &buffer_bytes, sizeof buffer_bytes);
  const sock_fprog program{static_cast<unsigned short>(steps_.size()), steps_.data()};
  if (setsockopt(tap.get(), SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof program) != 0) {
    if (errno != ENOMEM) throw_errno("cannot filter a packet socket");
    throw FilterTooLarge(
        "the packet filter needs more memory than net.core.optmem_max allows.\nRun `sysctl -w "
        "net.core.optmem_max=131072`, and put that setting in /etc/sysctl.d/.");
  }
  const sockaddr_ll link{.sll_family = AF_PACKET, .sll_protocol = htons(ether_type)};
  if (bind(tap.get(), reinterpret_cast<const sockaddr*>(&link), sizeof link) != 0)
    throw_errno("cannot set up a packet socket");
  return tap;
}

}  // namespace canary
