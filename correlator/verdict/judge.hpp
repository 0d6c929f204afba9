#pragma once

#include <array>
#include <functional>

#include "common/base/worker.hpp"
#include "common/evidence/signing.hpp"
#include "correlator/coverage/controls.hpp"
#include "correlator/store/store.hpp"

// Ends windows, waits for coverage, and stores verdicts and their revisions, on a thread of its
// own. Any number of judges can share a database: each locks the runs that it works on. wake() and
// counts() are safe on any thread.
namespace canary {

class Judge {
 public:
  // `on_verdict` runs on the judge's thread after each commit of verdicts.
  Judge(Store& store, const SigningKey& key, Controls& controls, Duration hold_down,
        std::function<void()> on_verdict);

  void start();
  // There is new evidence, or a new window.
  void wake() { worker_.wake(); }

  struct Counts {
    std::array<std::atomic<std::uint64_t>, 3> verdicts{};  // by Grade
    std::atomic<std::uint64_t> false_negatives = 0;
  };

  [[nodiscard]] const Counts& counts() const { return counts_; }

 private:
  Worker::Delay step();
  // Returns whether there were any.
  bool judge_due_runs();

  Store& store_;
  const SigningKey& key_;
  Controls& controls_;
  Duration hold_down_;
  std::function<void()> on_verdict_;
  Counts counts_;
  Worker worker_;
};

}  // namespace canary
