#include "correlator/runs/policy_review.hpp"

#include "common/base/log.hpp"
#include "common/model/plan/plan.hpp"
#include "common/model/plan/unsigned_policy.hpp"
#include "correlator/store/bad_rows.hpp"

namespace canary {
namespace {

void review_open_run(Transaction& transaction, const std::string& run, PolicySigners signers) {
  auto plan = transaction.find<Plan>("lock_open_plan", {run});
  if (!plan || plan->policy.signature_fault != SignatureFault::none) return;
  const auto stored = find_policy(transaction, plan->environment, plan->policy.version);
  const auto fault = stored ? signature_fault_of(*stored, signers) : SignatureFault::none;
  if (fault == SignatureFault::none) return;
  auto rules = without_excuses(plan->policy, fault, 0);
  rules.ports = plan->policy.ports;  // the probe has its checks already
  plan->policy = std::move(rules);
  transaction.run("replace_plan", {run, to_json(*plan)});
}

void review_policies(Store& store, PolicySigners signers) {
  // A transaction for each run, so that no lock is held while another is awaited.
  for (const auto& run : store.get<RowIds>("open_runs_with_policies")) {
    auto transaction = store.begin();
    if (const auto cause =
            try_row(transaction, [&] { review_open_run(transaction, run, signers); }))
      log_error("run {}: its policy cannot be held against policy.signers: {}", run, *cause);
    transaction.commit();
  }
  auto transaction = store.begin();
  for (const auto& name : transaction.get<std::vector<std::string>>("live_environments")) {
    if (const auto warning = policy_warning(transaction, name, signers))
      log_warning("environment {}: {}", name, *warning);
  }
}

}  // namespace

PolicyReview::PolicyReview(Store& store, PolicySigners signers) {
  worker_.start("policy review", [&store, signers]() -> Worker::Delay {
    review_policies(store, signers);
    return 1h;
  });
}

}  // namespace canary
