#include "correlator/audit/retention.hpp"

#include <nlohmann/json.hpp>

#include "correlator/audit/chain.hpp"

namespace canary {

void apply_retention(Store& store, const SigningKey& key, const Retention& retention,
                     Duration hold_down) {
  // Apart, because a backup in progress makes the second give up.
  const auto alone = [&](const auto& step) {
    auto transaction = store.begin();
    if (transaction.run("lock_retention") == false) return;
    step(transaction);
    transaction.commit();
  };
  std::int64_t at = 0;
  // A clock that is wrongly ahead must age nothing.
  const auto doubt = store.review_clock();
  alone([&](Transaction& transaction) {
    const auto horizon = transaction.run("retention_horizon", {retention.attributed + doubt});
    at = horizon.at("at");
    const bool due = horizon.at("due");
    transaction.run("delete_old_rows", {at, hold_down, due});
    if (due) seal(transaction, key, {{.kind = "retention", .at = at}});
  });
  alone([&](Transaction& transaction) {
    transaction.run("drop_old_sightings",
                    {retention.unattributed + doubt, retention.unattributed_bytes, at});
  });
}

}  // namespace canary
