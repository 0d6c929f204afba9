#pragma once

#include <vector>

#include "common/model/explain/problems.hpp"
#include "correlator/store/database.hpp"

// Adds runs to incidents, within one transaction and on its thread. From its first write to the
// transaction's end it locks out all other writers, so the caller must have locked its runs by
// then.
namespace canary {

class Incidents {
 public:
  explicit Incidents(Transaction& transaction) : transaction_(transaction) {}

  // What the listener has seen of a run, whether or not that has a verdict.
  void add_leaks(const Plan& plan, const Verdict& so_far);
  // A PARTIAL verdict counts as a sealed run, if it is the run's first.
  void add_verdict(const Plan& plan, const Verdict& verdict, int revision);
  // Call it after the last verdict.
  void count_sealed_runs();

 private:
  void join(const Plan& plan, const Verdict& verdict, const std::vector<Problem>& problems,
            bool is_final);
  void lock();

  Transaction& transaction_;
  bool is_locked_ = false;
  std::vector<std::pair<const Plan*, const Verdict*>> sealed_;
};

}  // namespace canary
