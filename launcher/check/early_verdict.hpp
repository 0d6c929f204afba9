#pragma once

#include <atomic>
#include <thread>

#include "launcher/client/runs.hpp"

// Waits for a run's verdict in the background while its probe runs, since a server can give one at
// the first leak. It has a thread of its own, and `get` is safe on any other.
namespace canary {

class EarlyVerdict {
 public:
  // End the run before destroying this: the destructor waits for the pending request.
  EarlyVerdict(Client client, std::string run);

  // Null until there is one.
  [[nodiscard]] const api::Verbatim<RunState>* get() const { return is_ready_ ? &state_ : nullptr; }

 private:
  void wait(const std::stop_token& stop);

  Client client_;
  std::string run_;
  api::Verbatim<RunState> state_;
  std::atomic<bool> is_ready_ = false;
  std::jthread thread_;
};

}  // namespace canary
