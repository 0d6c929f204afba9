#pragma once

#include <mutex>
#include <optional>
#include <stop_token>

#include "common/base/worker.hpp"
#include "common/model/watch/watch_status.hpp"
#include "launcher/client/runs.hpp"

// Asks the server whether a watch is still covered, as often as the server suggests, on a thread of
// its own. `latest` never waits for the server, and is safe on any thread.
namespace canary {

struct KnownCoverage {
  std::optional<WatchStatus> status;
  std::optional<Duration> unanswered_since;  // by boot_clock()
  std::string error;                         // of the last request, if that failed
};

class CoverageMonitor {
 public:
  // The destructor requests `stop`, which ends the call that is under way.
  CoverageMonitor(const Client& client, std::string run, std::stop_source stop);
  ~CoverageMonitor() { stop_.request_stop(); }

  [[nodiscard]] KnownCoverage latest();

 private:
  Worker::Delay step();

  std::stop_source stop_;
  Client client_;
  std::string run_;
  std::mutex mutex_;  // guards known_
  KnownCoverage known_;
  Worker worker_;
};

}  // namespace canary
