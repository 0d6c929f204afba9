#pragma once

#include "common/base/json_fields.hpp"

// Decides when a standing run alerts and when its verdict is revised. Whoever holds the token can
// repeat and vary it without end, so both are rationed. What is put off is not dropped. Pure, and
// safe on any thread.
namespace canary {

// A revision counts as at least this, which bounds the number of small ones.
constexpr std::int64_t min_revision_bytes = 25'000;

// The value of the query `standing_state`.
struct StandingState {
  int alerts = 0;
  Duration since_alert{};
  bool may_alert = false;         // one of its incidents is neither acknowledged nor resolved
  bool has_grown = false;         // such a one is new, or deeper than an alert has told
  bool is_deepest_yet = false;    // deeper than an alert has told of any check
  bool was_acknowledged = false;  // since the last alert, or an acknowledgement has ended

  Duration age{};
  Duration since_verdict{};
  std::int64_t verdict_bytes = 0;  // of all its revisions
  // These three are since the judge was last given its hits.
  bool has_new_hit = false;  // a new check or protocol
  bool has_new_box_or_port = false;
  bool has_new_sighting = false;
  RawJson totals;  // for the query `revise_standing_run`

  CANARY_FIELDS(alerts, since_alert, may_alert, has_grown, is_deepest_yet, was_acknowledged, age,
                since_verdict, verdict_bytes, has_new_hit, has_new_box_or_port, has_new_sighting,
                totals)
};

enum class Due : std::uint8_t { never, now, in_seconds, later };

Due standing_alert_due(const StandingState& state);

// `is_quiet` means that no token has come since the last time that this was asked.
Due standing_revision_due(const StandingState& state, bool is_quiet);

}  // namespace canary
