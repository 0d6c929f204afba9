#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "common/base/worker.hpp"
#include "correlator/store/store.hpp"

namespace canary {

// Holds requests that wait for a verdict, at no thread and no query each. Thread-safe.
class Waits {
 public:
  explicit Waits(Store& store);

  // Calls `done` once the run has a verdict, from any correlator, or after `limit`. The wait
  // is forgotten when `client` goes, so there are no more waits than connections.
  void add(const std::string& run, Duration limit, std::weak_ptr<void> client,
           std::function<void()> done);
  void wake() { worker_.wake(); }
  // No call is made after this.
  void stop() { worker_.stop(); }

 private:
  struct Wait {
    Duration until;
    std::weak_ptr<void> client;
    std::function<void()> done;
  };
  Worker::Rest step();

  Store& store_;
  std::mutex mutex_;
  std::multimap<std::string, Wait> waits_;
  Worker worker_;
};

}  // namespace canary
