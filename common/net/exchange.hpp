#pragma once

#include <poll.h>

#include <functional>
#include <string>

#include "common/base/time.hpp"
#include "common/net/socket.hpp"

namespace canary {

// One request and its reply, moved on by whoever polls. Many can thus share a thread.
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
  // `ready`: what was awaited has come.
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

// For poll(), until that time of the boot clock.
int milliseconds_until(Duration time);

// Makes one exchange and waits for it. Returns what was read: nothing, after any failure.
std::string exchange(const Address& peer, int type, std::string_view request, Duration limit,
                     const std::function<bool(std::string_view)>& complete);

}  // namespace canary
