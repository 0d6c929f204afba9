#pragma once

#include <future>
#include <list>
#include <stop_token>

#include "common/model/plan/outside_controls.hpp"

namespace canary {

// Sends controls from this machine, side by side, until it is destroyed. Nothing here fails: a
// control that cannot be sent does not arrive, and the verdict tells of that.
class LauncherControls {
 public:
  explicit LauncherControls(const std::vector<OutsideControl>& controls);
  ~LauncherControls() { stopping_.request_stop(); }

  // Returns once each has begun its last port, and has ended or had `grace` more.
  void await(Duration grace);

 private:
  struct Sending {
    std::promise<void> begun;
    std::future<void> ended;
  };

  void send(const Attempt& attempt, std::size_t most_sockets);

  std::stop_source stopping_;
  std::list<Sending> sendings_;
};

}  // namespace canary
