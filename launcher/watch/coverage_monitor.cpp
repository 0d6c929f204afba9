#include "launcher/watch/coverage_monitor.hpp"

#include <utility>

namespace canary {

CoverageMonitor::CoverageMonitor(const Client& client, std::string run, std::stop_source stop)
    : stop_(std::move(stop)), client_(client.clone(stop_.get_token())), run_(std::move(run)) {
  worker_.start("coverage", [this] { return step(); });
}

KnownCoverage CoverageMonitor::latest() {
  const std::lock_guard lock(mutex_);
  return known_;
}

Worker::Delay CoverageMonitor::step() {
  std::unique_lock lock(mutex_);
  if (!known_.unanswered_since) known_.unanswered_since = boot_clock();
  lock.unlock();
  try {
    const auto status = client_.get<WatchStatus>(run_path(run_) + "/rounds", 10s);
    lock.lock();
    known_ = {status};
    return status.lapsed ? 1h : std::chrono::ceil<Worker::Delay>(from_seconds(status.ask_in));
  } catch (const ApiError& error) {
    lock.lock();
    known_.error = error.what();
    return 500ms;
  }
}

}  // namespace canary
