#pragma once

#include <array>
#include <functional>
#include <map>
#include <mutex>

#include "common/base/worker.hpp"
#include "common/evidence/signing.hpp"
#include "correlator/coverage/controls.hpp"
#include "correlator/store/bad_rows.hpp"
#include "correlator/store/store.hpp"
#include "correlator/verdict/decisions.hpp"

// Ends windows, waits for coverage, and stores verdicts and their revisions, on a thread of its
// own. Any number of judges can share a database: each locks the runs that it works on.
// Environments take turns. A run that cannot be judged is UNRESOLVED or FAIL, and holds up no
// other. All but start() is safe on any thread.
namespace canary {

// How long a run may be due before its verdict is overdue. It is well above the wait for coverage.
constexpr auto overdue_after = 30s;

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

  // The runs of all correlators whose verdicts or revisions should have come by now.
  [[nodiscard]] std::int64_t count_overdue(Transaction& transaction) const;
  // Whether many runs are due, and it is issuing their verdicts.
  [[nodiscard]] bool is_clearing_a_backlog() const;

 private:
  Worker::Delay step();
  // Returns whether there were any.
  bool judge_due_runs();
  void judge_alone(const std::string& id);
  // Stores the decisions and commits. If it meets a bad row, stores nothing and returns the cause.
  std::optional<std::string> try_to_store(Transaction& transaction,
                                          const std::function<Decisions()>& decide);
  RowIds runs_set_aside();

  Store& store_;
  const SigningKey& key_;
  Controls& controls_;
  Duration hold_down_;
  std::function<void()> on_verdict_;
  Counts counts_;
  std::atomic<Duration> stepped_at_{boot_clock()};
  std::atomic<Duration> issued_at_{-1h};
  std::atomic<bool> has_backlog_ = false;
  std::mutex mutex_;
  std::map<std::string, Duration> set_aside_;  // until when, by the boot clock
  Worker worker_;
};

}  // namespace canary
