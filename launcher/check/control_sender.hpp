#pragma once

#include <future>
#include <list>
#include <stop_token>

#include "common/model/plan/outside_controls.hpp"

// Sends a run's controls from this machine, in parallel, until the sender is destroyed. It reports
// no errors: a control that cannot be sent does not arrive, and the verdict shows that.
// It starts threads of its own, and is for one calling thread.
namespace canary {

class ControlSender {
 public:
  explicit ControlSender(const std::vector<OutsideControl>& controls);
  ~ControlSender() { stopping_.request_stop(); }

  // Returns once every sweep has started on its last port, and has then either ended or had `grace`
  // more time.
  void await(Duration grace);

 private:
  struct Transfer {
    std::promise<void> begun;
    std::future<void> ended;
  };

  void send(const Attempt& attempt, std::size_t max_sockets);

  std::stop_source stopping_;
  std::list<Transfer> transfers_;
};

}  // namespace canary
