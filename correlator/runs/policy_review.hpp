#pragma once

#include "common/base/worker.hpp"
#include "correlator/runs/environments.hpp"
#include "correlator/store/store.hpp"

// Holds what is stored against policy.signers, at the start and then each hour, on a thread of its
// own. It logs each policy that is not validly signed. A plan carries a copy of its policy and a
// watch can last for long, so it also takes such a policy's excuses out of the runs that are open.
namespace canary {

class PolicyReview {
 public:
  // Both must outlive it.
  PolicyReview(Store& store, PolicySigners signers);

 private:
  Worker worker_;
};

}  // namespace canary
