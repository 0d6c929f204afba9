#pragma once

#include <atomic>
#include <optional>

#include "common/base/child.hpp"
#include "common/base/worker.hpp"

namespace canary {

// Catches SIGINT, SIGTERM and SIGHUP, unless they are ignored, as under nohup. At the first it ends
// all that this process has started, and then the process, by that signal.
class Interruption {
 public:
  // The longest that an interrupted process lives on.
  static constexpr auto limit = 10s;

  Interruption();
  ~Interruption();

  // While this is set, the process is left that long to put its affairs in order.
  void defer(bool deferred) { deferred_ = deferred; }
  // From now on a signal only asks for an end, and the process exits as if none had come.
  void take_as_request();
  Descendants& descendants() { return descendants_; }
  void end_descendants() const { descendants_.end(); }

 private:
  Worker::Rest watch();

  Descendants descendants_;
  std::atomic<bool> deferred_ = false;
  std::optional<Duration> noticed_;
  Worker watching_;
};

bool is_interrupted();
// "interrupted by SIGINT"
std::string interruption_words();
// A shell leaves its loop at Ctrl-C only if the command died of the signal.
void die_if_interrupted();

}  // namespace canary
