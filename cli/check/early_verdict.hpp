#pragma once

#include <atomic>
#include <thread>

#include "cli/client/run_steps.hpp"

namespace canary {

// Waits for a run's verdict while its probe is at work. The server gives one at the first leak.
class EarlyVerdict {
 public:
  // End the run before this is destroyed, which waits for the request that is under way.
  EarlyVerdict(Client client, std::string run);

  // Null until there is one.
  [[nodiscard]] const Received<RunState>* get() const { return has_come_ ? &state_ : nullptr; }

 private:
  void wait(const std::stop_token& stop);

  Client client_;
  std::string run_;
  Received<RunState> state_;
  std::atomic<bool> has_come_ = false;
  std::jthread waiting_;
};

}  // namespace canary
