#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "common/base/address.hpp"

// Receives datagrams and sends their replies, many to a system call. A batch holds all the memory
// that this needs, so serving allocates nothing. Each is for one thread.
namespace canary {

struct Datagram {
  Address source;
  Address destination;
  std::string_view bytes;
  std::string reply;  // empty: none is sent
};

class UdpBatch {
 public:
  static constexpr std::size_t capacity = 64;

  // `socket` does not block, and outlives the batch.
  UdpBatch(int socket, const Address& bound);

  // Nothing means that the queue is empty. Valid until the next call.
  std::span<Datagram> receive();

  // Each reply leaves as a datagram of its own, from the address that was asked. One that cannot be
  // sent is dropped: its client will ask again.
  void send_replies();

 private:
  struct Slot {
    sockaddr_storage source;
    alignas(
        cmsghdr) char control[CMSG_SPACE(sizeof(in6_pktinfo)) + CMSG_SPACE(sizeof(std::uint16_t))];
  };

  char* payload(std::size_t slot);
  void reset(std::size_t count);
  std::size_t group_replies();
  void send_one_by_one(msghdr group) const;

  int socket_;
  Address bound_;
  bool has_segmentation_;
  std::unique_ptr<char[]> payloads_;
  std::array<Slot, capacity> slots_{};
  std::array<iovec, capacity> pieces_{};
  std::array<mmsghdr, capacity> messages_{};
  std::array<Datagram, capacity> datagrams_;
  std::size_t used_ = 0;
};

}  // namespace canary
