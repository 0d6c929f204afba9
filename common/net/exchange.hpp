#pragma once

#include <poll.h>

#include <functional>
#include <string>

#include "common/base/time.hpp"
#include "common/net/socket.hpp"

// A client for one short request and its reply, over TCP or UDP. An exchange always ends by its
// deadline, and a network failure is an empty or partial reply, not an exception. Each belongs to
// one thread.
namespace canary {

// It never blocks. The caller polls its socket, so that many exchanges can share a thread.
class Exchange {
 public:
  struct Spec {
    Address peer;
    int type = 0;  // SOCK_STREAM or SOCK_DGRAM
    std::string request;
    Duration limit{};
    std::function<bool(std::string_view)> complete;  // whether that much is the whole reply
  };

  explicit Exchange(Spec spec);

  [[nodiscard]] pollfd awaited() const;
  // `ready` says whether poll() reported the awaited event.
  void advance(bool ready);

  // The reply is complete, the peer has closed, time is up, or something has failed.
  [[nodiscard]] bool over() const { return !socket_; }
  // By the boot clock.
  [[nodiscard]] Duration deadline() const { return deadline_; }
  [[nodiscard]] const std::string& reply() const { return reply_; }

 private:
  bool make_progress();

  Spec spec_;
  Duration deadline_;
  Descriptor socket_;
  bool sent_ = false;
  std::string reply_;
};

// The timeout for a poll() that should end at that time of the boot clock.
int milliseconds_until(Duration time);

// Makes one exchange and waits for it. Returns what was read: nothing, after any failure.
std::string exchange(const Address& peer, int type, std::string_view request, Duration limit,
                     const std::function<bool(std::string_view)>& complete);

}  // namespace canary
