#include "correlator/audit/retention.hpp"

#include "correlator/audit/chain.hpp"
#include "correlator/coverage/reachability.hpp"

namespace canary {
namespace {

struct RetentionHorizon {
  std::int64_t at = 0;
  bool due = false;  // a sighting is older

  void fields(JsonFields& json) {
    json.required("at", at);
    json.required("due", due);
  }
};

}  // namespace

void thin_controls(Store& store) {
  auto transaction = store.begin();
  if (!transaction.get<bool>("lock_retention")) return;
  transaction.run("thin_controls", {Duration(longest_control_spacing)});
  transaction.commit();
}

void apply_retention(Store& store, const SigningKey& key, const Retention& retention,
                     Duration hold_down) {
  // Each step has its own transaction, because a backup in progress makes the second give up.
  const auto under_lock = [&](const auto& step) {
    auto transaction = store.begin();
    if (!transaction.get<bool>("lock_retention")) return;
    step(transaction);
    transaction.commit();
  };
  std::int64_t at = 0;
  // A clock that is wrongly ahead must age nothing.
  const auto clock_error = store.review_clock();
  under_lock([&](Transaction& transaction) {
    const auto horizon = transaction.get<RetentionHorizon>("retention_horizon",
                                                           {retention.attributed + clock_error});
    at = horizon.at;
    transaction.run("delete_old_rows", {at, hold_down, horizon.due});
    if (horizon.due) seal(transaction, key, {{.kind = "retention", .at = at}});
  });
  under_lock([&](Transaction& transaction) {
    transaction.run("drop_old_sightings",
                    {retention.unattributed + clock_error, retention.unattributed_bytes, at});
  });
}

}  // namespace canary
