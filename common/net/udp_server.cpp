#include "common/net/udp_server.hpp"

#include <poll.h>
#include <sys/eventfd.h>

namespace canary {
namespace {

// Under load, a pause lets a batch gather: each costs four system calls and a wake-up, whatever its
// size. A query that comes to an idle socket does not wait.
constexpr std::chrono::microseconds gathering_time(150);
// The kernel charges the receive buffer more than this for the smallest datagram.
constexpr std::size_t least_charge_bytes = 256;

std::size_t queue_capacity(int socket) {
  int bytes = 0;
  socklen_t size = sizeof bytes;
  getsockopt(socket, SOL_SOCKET, SO_RCVBUF, &bytes, &size);
  return static_cast<std::size_t>(bytes) / least_charge_bytes + 1;
}

}  // namespace

UdpServer::UdpServer(Descriptor socket, const Address& bound, Handler handler)
    : socket_(std::move(socket)),
      bound_(bound),
      handler_(std::move(handler)),
      wake_event_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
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
  eventfd_write(wake_event_.get(), 1);
  drained_.wait(lock, [&] { return drains_done_ >= ticket; });
}

void UdpServer::run() {
  UdpBatch buffers(socket(), bound_);
  const auto capacity = queue_capacity(socket());
  for (bool stopping = false; !stopping;) {
    pollfd events[] = {{socket(), POLLIN, 0}, {wake_event_.get(), POLLIN, 0}};
    const auto idle_since = std::chrono::steady_clock::now();
    poll(events, 2, -1);
    const bool busy = std::chrono::steady_clock::now() - idle_since < gathering_time;
    std::uint64_t ticket = 0;
    if (eventfd_t signals = 0;
        events[1].revents != 0 && eventfd_read(wake_event_.get(), &signals) == 0) {
      const std::lock_guard lock(mutex_);
      ticket = drains_asked_;
      stopping = stopping_;
    }
    // Under a flood the queue never empties, but it cannot have held more than its capacity.
    for (std::size_t served = 0; served < capacity;) {
      const auto batch = buffers.receive();
      if (batch.empty()) break;
      handler_(batch);
      buffers.send_replies();
      if (ticket == 0 && busy && batch.size() < UdpBatch::capacity)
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
