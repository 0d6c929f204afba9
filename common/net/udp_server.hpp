#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <thread>

#include "common/net/socket.hpp"
#include "common/net/udp_batch.hpp"

// Serves one UDP socket on a thread of its own, a batch at a time. The handler runs on that thread.
// Replies leave after it returns, from the address that was asked. Any other thread may call
// drain().
//
// Under load it pauses for 0.15 ms to let a batch gather, which delays a reply by as much.
namespace canary {

class UdpServer {
 public:
  using Handler = std::function<void(std::span<Datagram>)>;

  UdpServer(Descriptor socket, const Address& bound, Handler handler);
  ~UdpServer();

  // Returns once the handler has had every datagram that arrived before the call.
  void drain();
  [[nodiscard]] int socket() const { return socket_.get(); }

 private:
  void run();

  Descriptor socket_;
  Address bound_;
  Handler handler_;
  Descriptor wake_event_;
  std::mutex mutex_;
  std::condition_variable drained_;
  std::uint64_t drains_asked_ = 0;
  std::uint64_t drains_done_ = 0;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace canary
