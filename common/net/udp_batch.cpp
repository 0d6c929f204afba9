#include "common/net/udp_batch.hpp"

#include <netinet/udp.h>

#include <cerrno>
#include <cstring>

namespace canary {
namespace {

constexpr std::size_t max_datagram_bytes = 65536;
// Replies of one size to one socket, such as a forwarder's, form a group. With UDP segmentation
// offload, a group passes through the network stack as one packet and is split at the end. At this
// size each fits any path unfragmented, and a whole batch fits one packet.
constexpr std::size_t max_segment_bytes = 512;
constexpr std::size_t segment_option_bytes = CMSG_SPACE(sizeof(std::uint16_t));

// A kernel that does not know the option would ignore it, and send a group as one datagram.
bool has_segmentation(int socket) {
  int value = 0;
  socklen_t size = sizeof value;
  return getsockopt(socket, SOL_UDP, UDP_SEGMENT, &value, &size) == 0;
}

bool can_follow(const Datagram& first, const Datagram& next) {
  return next.reply.size() == first.reply.size() && next.reply.size() <= max_segment_bytes &&
         next.source == first.source && next.destination == first.destination;
}

void request_segmentation(msghdr& group) {
  auto* control =
      reinterpret_cast<cmsghdr*>(static_cast<char*>(group.msg_control) + group.msg_controllen);
  const auto size = static_cast<std::uint16_t>(group.msg_iov->iov_len);
  control->cmsg_len = CMSG_LEN(sizeof size);
  control->cmsg_level = SOL_UDP;
  control->cmsg_type = UDP_SEGMENT;
  std::memcpy(CMSG_DATA(control), &size, sizeof size);
  group.msg_controllen += segment_option_bytes;
}

// On a wildcard socket the packet's control data names the address that was asked. Sent back with
// the reply, the same data chooses the address to answer from.
Address destination_of(msghdr& message, const Address& bound) {
  cmsghdr* control = CMSG_FIRSTHDR(&message);
  if (control == nullptr) return bound;
  if (!bound.is_v4()) {
    return {{reinterpret_cast<const char*>(CMSG_DATA(control)), 16}, bound.port()};
  }
  in_pktinfo info{};
  std::memcpy(&info, CMSG_DATA(control), sizeof info);
  info.ipi_ifindex = 0;  // the route back may use another interface
  std::memcpy(CMSG_DATA(control), &info, sizeof info);
  return {{reinterpret_cast<const char*>(&info.ipi_addr), 4}, bound.port()};
}

}  // namespace

UdpBatch::UdpBatch(int socket, const Address& bound)
    : socket_(socket),
      bound_(bound),
      has_segmentation_(has_segmentation(socket)),
      // Left uninitialised, so that only the pages that datagrams reach take memory.
      payloads_(std::make_unique_for_overwrite<char[]>(capacity * max_datagram_bytes)) {
  reset(capacity);
}

char* UdpBatch::payload(std::size_t slot) { return &payloads_[slot * max_datagram_bytes]; }

void UdpBatch::reset(std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    auto& [source, control] = slots_[i];
    pieces_[i] = {payload(i), max_datagram_bytes};
    messages_[i].msg_hdr = {
        &source, sizeof source, &pieces_[i], 1, control, sizeof control - segment_option_bytes, 0};
  }
}

std::span<Datagram> UdpBatch::receive() {
  reset(used_);
  int count = 0;
  do {
    count = recvmmsg(socket_, messages_.data(), capacity, 0, nullptr);
  } while (count < 0 && errno != EAGAIN);  // a reported error is cleared by the call
  used_ = count < 0 ? 0 : static_cast<std::size_t>(count);
  for (std::size_t i = 0; i < used_; ++i) {
    auto& datagram = datagrams_[i];
    datagram.source = Address(slots_[i].source);
    datagram.destination = destination_of(messages_[i].msg_hdr, bound_);
    datagram.bytes = {payload(i), messages_[i].msg_len};
    datagram.reply.clear();
  }
  return {datagrams_.data(), used_};
}

// Turns the received messages into those to send, in place, and returns their number.
std::size_t UdpBatch::group_replies() {
  std::size_t groups = 0;
  std::size_t pieces = 0;
  const Datagram* first = nullptr;
  for (std::size_t i = 0; i < used_; ++i) {
    auto& datagram = datagrams_[i];
    if (datagram.reply.empty()) continue;
    auto& piece = pieces_[pieces++] = {datagram.reply.data(), datagram.reply.size()};
    if (has_segmentation_ && first != nullptr && can_follow(*first, datagram)) {
      auto& group = messages_[groups - 1].msg_hdr;
      if (++group.msg_iovlen == 2) request_segmentation(group);
    } else {
      first = &datagram;
      messages_[groups] = messages_[i];
      messages_[groups++].msg_hdr.msg_iov = &piece;
    }
  }
  return groups;
}

void UdpBatch::send_replies() {
  const auto count = group_replies();
  for (std::size_t next = 0; next < count;) {
    const int sent = sendmmsg(socket_, &messages_[next], static_cast<unsigned>(count - next), 0);
    if (sent <= 0 && messages_[next].msg_hdr.msg_iovlen > 1)
      send_one_by_one(messages_[next].msg_hdr);
    next += sent > 0 ? static_cast<std::size_t>(sent) : 1;
  }
}

// Some routes refuse segmentation: IPsec, a tiny MTU, a device that computes no checksums.
void UdpBatch::send_one_by_one(msghdr group) const {
  group.msg_controllen -= segment_option_bytes;
  for (auto& piece : std::span(group.msg_iov, group.msg_iovlen)) {
    group.msg_iov = &piece;
    group.msg_iovlen = 1;
    sendmsg(socket_, &group, 0);
  }
}

}  // namespace canary
