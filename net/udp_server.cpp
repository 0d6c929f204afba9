#include "net/udp_server.hpp"

#include <netinet/in.h>
#include <poll.h>
#include <sys/eventfd.h>

#include <array>
#include <cstring>
#include <memory>

namespace canary {
namespace {

constexpr std::size_t batch_size = 64;
constexpr std::size_t max_datagram_bytes = 65536;
// Under load, a pause lets a batch gather: each costs four system calls and a wake-up, whatever its
// size. A query that comes to an idle socket does not wait.
constexpr std::chrono::microseconds gathering_time(300);
// The kernel charges the receive buffer more than this for the smallest datagram.
constexpr std::size_t least_charge_bytes = 256;

std::size_t queue_capacity(int socket) {
  int bytes = 0;
  socklen_t size = sizeof bytes;
  getsockopt(socket, SOL_SOCKET, SO_RCVBUF, &bytes, &size);
  return static_cast<std::size_t>(bytes) / least_charge_bytes + 1;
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

// All the memory that a batch needs, so that serving one allocates nothing.
class UdpServer::Buffers {
 public:
  Buffers() { reset(batch_size); }

  // Nothing means that the queue is empty.
  std::span<Datagram> receive(int socket, const Address& bound) {
    reset(used_);
    int count = 0;
    do {
      count = recvmmsg(socket, messages_.data(), batch_size, 0, nullptr);
    } while (count < 0 && errno != EAGAIN);  // a reported error is cleared by the call
    used_ = count < 0 ? 0 : static_cast<std::size_t>(count);
    for (std::size_t i = 0; i < used_; ++i) {
      auto& datagram = datagrams_[i];
      datagram.source = Address(slots_[i].source);
      datagram.destination = destination_of(messages_[i].msg_hdr, bound);
      datagram.bytes = {payload(i), messages_[i].msg_len};
      datagram.reply.clear();
    }
    return {datagrams_.data(), used_};
  }

  void send_replies(int socket) {
    unsigned count = 0;
    for (std::size_t i = 0; i < used_; ++i) {
      auto& reply = datagrams_[i].reply;
      if (reply.empty()) continue;
      slots_[i].data = {reply.data(), reply.size()};
      messages_[count++] = messages_[i];
    }
    // A reply that cannot be sent is passed over: its query is recorded, and its sender will retry.
    for (unsigned next = 0; next < count;) {
      const int sent = sendmmsg(socket, &messages_[next], count - next, 0);
      next += sent > 0 ? static_cast<unsigned>(sent) : 1;
    }
  }

 private:
  struct Slot {
    sockaddr_storage source;
    iovec data;
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(in6_pktinfo))];
  };

  char* payload(std::size_t slot) { return &payloads_[slot * max_datagram_bytes]; }

  void reset(std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      auto& slot = slots_[i];
      slot.data = {payload(i), max_datagram_bytes};
      messages_[i].msg_hdr = {&slot.source, sizeof slot.source,  &slot.data, 1,
                              slot.control, sizeof slot.control, 0};
    }
  }

  // Left uninitialised, so that only the pages that datagrams reach take memory.
  std::unique_ptr<char[]> payloads_ =
      std::make_unique_for_overwrite<char[]>(batch_size * max_datagram_bytes);
  std::array<Slot, batch_size> slots_{};
  std::array<mmsghdr, batch_size> messages_{};
  std::array<Datagram, batch_size> datagrams_;
  std::size_t used_ = 0;
};

UdpServer::UdpServer(Descriptor socket, const Address& bound, Handler handler)
    : socket_(std::move(socket)),
      bound_(bound),
      handler_(std::move(handler)),
      doorbell_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      thread_([this] { run(); }) {}

UdpServer::~UdpServer() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  drain();
  thread_.join();
}

void UdpServer::drain() {
  std::unique_lock lock(mutex_);
  const auto ticket = ++drains_asked_;
  eventfd_write(doorbell_.get(), 1);
  drained_.wait(lock, [&] { return drains_done_ >= ticket; });
}

void UdpServer::run() {
  const auto buffers = std::make_unique<Buffers>();
  const auto capacity = queue_capacity(socket());
  for (bool stopping = false; !stopping;) {
    pollfd events[] = {{socket(), POLLIN, 0}, {doorbell_.get(), POLLIN, 0}};
    const auto idle_since = std::chrono::steady_clock::now();
    poll(events, 2, -1);
    const bool busy = std::chrono::steady_clock::now() - idle_since < gathering_time;
    std::uint64_t ticket = 0;
    if (eventfd_t rung = 0; events[1].revents != 0 && eventfd_read(doorbell_.get(), &rung) == 0) {
      const std::lock_guard lock(mutex_);
      ticket = drains_asked_;
      stopping = stopping_;
    }
    // Under a flood the queue never empties, but it cannot have held more than its capacity.
    for (std::size_t served = 0; served < capacity;) {
      const auto batch = buffers->receive(socket(), bound_);
      if (batch.empty()) break;
      handler_(batch);
      buffers->send_replies(socket());
      if (ticket == 0 && busy && batch.size() < batch_size / 2)
        std::this_thread::sleep_for(gathering_time);
      if (ticket == 0) break;
      served += batch.size();
    }
    if (ticket != 0) {
      const std::lock_guard lock(mutex_);
      drains_done_ = ticket;
      drained_.notify_all();
    }
  }
}

}  // namespace canary
