#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>

#include "common/base/child.hpp"
#include "common/base/worker.hpp"

// Handles SIGINT, SIGTERM and SIGHUP, unless they are ignored, as under nohup. The first signal
// ends every process that this one has started, and then this process, by that same signal. A
// process has at most one Interruption, made on its main thread. Everything else here is safe on
// any thread.
namespace canary {

class Interruption {
 public:
  // The longest that the process keeps running after a signal.
  static constexpr auto limit = 10s;

  // `on_exit` gets a message for the user just before a signal ends the process. It is called on a
  // background thread.
  explicit Interruption(std::function<void(std::string_view)> on_exit);
  ~Interruption();

  // While this is set, the process gets up to `limit` to end its run before it exits.
  void defer(bool deferred) { deferred_ = deferred; }
  // After this call a signal only sets is_interrupted(), and the process exits normally.
  void treat_as_stop_request();
  Descendants& descendants() { return descendants_; }
  void end_descendants() const { descendants_.end(); }

 private:
  Worker::Delay poll();

  std::function<void(std::string_view)> on_exit_;
  Descendants descendants_;
  std::atomic<bool> deferred_ = false;
  std::optional<Duration> noticed_at_;
  Worker worker_;
};

// For a process that has no Interruption, and looks at is_interrupted() itself.
void catch_interruptions();
bool is_interrupted();
// "interrupted by SIGINT"
std::string interruption_text();
// Raises the signal that was caught, because a shell leaves its loop at Ctrl-C only if the command
// died of the signal.
void die_if_interrupted();

}  // namespace canary
