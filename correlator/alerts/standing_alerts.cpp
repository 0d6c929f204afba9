#include "correlator/alerts/standing_alerts.hpp"

namespace canary {
namespace {

// One boot tries its checks within a few seconds, and a second alert should name all the rest.
constexpr Duration time_between_alerts = 10s;
constexpr int prompt_alerts = 3;
constexpr Duration time_between_further_alerts = 12h;

// A run's revisions may take this at once, and more as it ages.
constexpr std::int64_t revision_bytes_at_once = 600'000;
constexpr std::int64_t revision_bytes_a_second = 8;  // 0.7 MB a day
// A token that keeps coming leaves this for a new check or protocol, and for the final counts.
constexpr std::int64_t reserved_revision_bytes = 300'000;
constexpr Duration time_between_recounts = 1h;

}  // namespace

Due standing_alert_due(const StandingState& state) {
  if (!state.may_alert) return Due::never;
  if (state.alerts == 0) return Due::now;
  if (!state.has_grown) return Due::never;
  if (state.was_acknowledged) return Due::now;
  if (state.alerts < prompt_alerts || state.is_deepest_yet)
    return state.since_alert < time_between_alerts ? Due::in_seconds : Due::now;
  return state.since_alert < time_between_further_alerts ? Due::later : Due::now;
}

Due standing_revision_due(const StandingState& state, bool is_quiet) {
  if (!state.has_new_hit && !state.has_new_box_or_port && !state.has_new_sighting)
    return Due::never;
  const auto free_bytes =
      revision_bytes_at_once + state.age / 1s * revision_bytes_a_second - state.verdict_bytes;
  if (is_quiet || state.has_new_hit) return free_bytes > 0 ? Due::now : Due::later;
  const bool is_worth_it = state.has_new_box_or_port || state.since_verdict > time_between_recounts;
  return is_worth_it && free_bytes > reserved_revision_bytes ? Due::now : Due::later;
}

}  // namespace canary
