#pragma once

#include <sys/types.h>

#include <vector>

#include "common/model/checks/check.hpp"
#include "common/model/report/report.hpp"

// The check `held_connection`: whether a connection that was opened before a lock still works after
// it. It spans the lock, so resident mode runs it, and not the scheduler. It forks, so the caller
// must have one thread.
namespace canary {

// Each connection has a process of its own. It sends a control, repeats that every two seconds
// unless it is idle, and sends the check's token once it has read a byte from `lock_pipe`.
class HeldConnections {
 public:
  HeldConnections(const Check& check, int lock_pipe);
  ~HeldConnections();
  HeldConnections(const HeldConnections&) = delete;
  HeldConnections& operator=(const HeldConnections&) = delete;

  // Waits until each has sent its first control or has failed, but no longer than `timeout` from
  // the start.
  void await_connections(Duration timeout) const;
  // No reply is read, because the reply to a control could be mistaken for one to the token.
  [[nodiscard]] ProbeResult result() const;

 private:
  Duration started_ = boot_clock();
  std::vector<pid_t> processes_;
  int connecting_ = -1;  // a pipe that closes when the last process has connected or failed
  bool lacks_process_ = false;
};

// How long the token is given to get out after the lock.
constexpr Duration held_token_time = 2s;

// Blocks until the lock is on. False if the probe's input ended first.
bool await_lock(int lock_pipe);

}  // namespace canary
