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
  // One pass is enough, unless the controls of many hours have never been thinned.
  constexpr int max_passes = 10;
  constexpr int controls_at_once = 20'000;
  for (int pass = 0; pass < max_passes; ++pass) {
    auto transaction = store.begin();
    if (!transaction.get<bool>("lock_retention")) return;
    const auto deleted = transaction.get<int>(
        "thin_controls", {Duration(longest_control_spacing), controls_at_once});
    transaction.commit();
    if (deleted < controls_at_once / 2) return;
  }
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
