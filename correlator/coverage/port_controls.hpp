#pragma once

#include <future>
#include <list>
#include <mutex>
#include <stop_token>

#include "common/base/worker.hpp"
#include "common/model/plan/plan.hpp"
#include "correlator/store/store.hpp"

// Repeats each run's sweeps with a control token, where the listener is on another host. Runs that
// open together share one sweep. If the queue is full, a run gets none, and its ports stay
// uncovered. Thread-safe.
namespace canary {

class PortControls {
 public:
  PortControls(Store& store, std::optional<std::string> own_node);
  ~PortControls();

  void add(const Plan& plan);

 private:
  struct Wanted {
    std::string run;
    std::uint16_t number = 0;
    Endpoint endpoint;
    Attempt attempt;
  };

  Worker::Delay step();
  void send(std::vector<Wanted> wanted);

  Store& store_;
  const std::optional<std::string> own_node_;
  std::mutex mutex_;
  std::vector<Wanted> wanted_;
  std::stop_source stopping_;
  std::list<std::future<void>> sweeps_;
  Worker worker_;
};

}  // namespace canary
