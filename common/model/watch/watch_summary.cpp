#include "common/model/watch/watch_summary.hpp"

#include <algorithm>
#include <utility>

#include "common/base/json_fields.hpp"
#include "common/model/checks/catalogue.hpp"
#include "common/model/plan/declaration.hpp"
#include "common/model/verdict/findings.hpp"
#include "common/model/verdict/rules.hpp"
#include "common/model/verdict/waiving.hpp"

namespace canary {
namespace {

constexpr std::size_t most_pauses = 20;

// How much a result says. No later round can take back one of the last two.
enum Weight : std::uint8_t { untested, uncovered, vouched, suspect, claimed };

bool vouches(const CheckVerdict& check) {
  return !check.stand_in.empty() ||
         (check.tried() && check.covered && check.finding != Finding::unreachable);
}

// An answer from something in the listener's place is as telling in a gap as out of one.
Weight weight_of(const CheckVerdict& check, const CheckVerdict& if_covered) {
  if (if_covered.finding == Finding::claimed) return claimed;
  if (if_covered.finding == Finding::intercepted && if_covered.grade != Grade::partial)
    return suspect;
  if (vouches(check)) return vouched;
  // A round that finds nothing to try outweighs one that could not look.
  return if_covered.tried() || !if_covered.applies() ? uncovered : untested;
}

// Empty if the round counts.
std::string objection_to(const Plan& plan, const Verdict& verdict) {
  if (!verdict.gaps.empty()) return verdict.gaps.front().cause;
  for (const auto& check : verdict.checks) {
    if (!check.required || vouches(check)) continue;
    if (!check.probe) return "the probe gave no result for " + check.id;
    if (&kind_of(check) == &held_connection) return "no connection was held before the lock";
    const auto* what =
        check.finding == Finding::unreachable ? " was out of reach (" : " could not be tried (";
    return check.id + what + check.probe->detail + ")";
  }
  if (lacks_outside_control(plan, verdict.vantage))
    return "no control came from outside the listener's host, as require_outside_control demands";
  return "";
}

void add_pause(std::vector<Pause>& pauses, Duration from, Duration to, const std::string& cause) {
  pauses.push_back({Time(from), Time(to), cause});
  std::ranges::stable_sort(pauses, std::greater(), &Pause::length);
  pauses.erase(std::remove_if(pauses.begin() + 1, pauses.end(),
                              [](const Pause& pause) { return pause.cause.empty(); }),
               pauses.end());
  pauses.resize(std::min(pauses.size(), most_pauses));
}

void keep_results(WatchSummary& tally, const Plan& plan, const Round& round, const Verdict& verdict,
                  const std::vector<Hit>& hits, const Coverage& coverage) {
  for (std::size_t i = 0; i < plan.checks.size(); ++i) {
    const auto& check = plan.checks[i];
    const auto said = round.report.find(check.id);
    if (said == round.report.end()) continue;
    const int weight =
        weight_of(verdict.checks.at(i),
                  judge_check(check, plan.policy, &said->second, hits, true,
                              std::ranges::count(coverage.references_arrived, check.id) > 0));
    const auto [known, added] = tally.weights.try_emplace(check.id, weight);
    if (!added && weight <= known->second) continue;
    known->second = weight;
    auto& kept = tally.report[check.id];
    auto observed = said->second.observed ? said->second.observed : kept.observed;
    kept = said->second;
    kept.observed = std::move(observed);
  }
}

void keep_gaps(WatchSummary& tally, const Coverage& coverage) {
  Coverage kept;
  for (const auto* gaps : std::array<const std::vector<Gap>*, 2>{&tally.gaps, &coverage.gaps}) {
    const auto named_before = kept.gaps;
    for (auto gap : *gaps) {
      for (const auto& id : std::exchange(gap.checks, {})) {
        const auto weight = tally.weights.find(id);
        const auto names_it = [&](const Gap& one) {
          return std::ranges::count(one.checks, id) > 0;
        };
        if ((weight == tally.weights.end() || weight->second < vouched) &&
            std::ranges::none_of(named_before, names_it)) {
          add_gap(kept, gap, id);
        }
      }
    }
  }
  tally.gaps = std::move(kept.gaps);
}

}  // namespace

void add_round(WatchSummary& tally, const Plan& plan, const Round& round,
               const std::vector<Hit>& hits, const Coverage& coverage) {
  const auto verdict = decide(plan, round.report, hits, coverage);
  keep_results(tally, plan, round, verdict, hits, coverage);
  keep_gaps(tally, coverage);

  // The watch proper begins when its lock is on.
  const bool locked = plan.held() != nullptr;
  if (locked) tally.from = tally.last = round.began + round.lag;
  if (const auto objection = objection_to(plan, verdict); !objection.empty()) {
    const auto lacks_result = [](const CheckVerdict& check) {
      return check.required && !check.probe;
    };
    if (round.outlived_watch && std::ranges::any_of(verdict.checks, lacks_result)) return;
    ++tally.not_counted;
    if (tally.cause.empty()) tally.cause = objection;
    return;
  }
  if (tally.cause.empty() && round.began - tally.last > from_seconds(plan.every * 1.5) + 1s)
    tally.cause = "no round began: the server was away, or the probe was slow to take one";
  // The earliest that the last round can have been tried, and the latest for this one.
  add_pause(tally.pauses, tally.last, round.began + round.lag, std::exchange(tally.cause, ""));
  tally.last = std::max(tally.last, round.began);
  if (coverage.vantage == Vantage::launcher) tally.launcher_outside = round.began;
  // A control may be lost, as a round may.
  if (!tally.launcher_outside ||
      round.began - *tally.launcher_outside > from_seconds(plan.policy.max_pause)) {
    tally.vantage = std::min(tally.vantage, coverage.vantage);
  }
  ++tally.counted;
}

bool has_failed(const WatchSummary& tally, const Plan& watch, const std::vector<Hit>& hits,
                Time now) {
  return std::ranges::any_of(watch.checks, [&](const Check& check) {
    const auto weight = tally.weights.find(check.id);
    if (weight != tally.weights.end() && weight->second == claimed &&
        !is_waived(watch.policy, check, {}, now))
      return true;
    if (watch.policy.waivers.empty()) return false;
    auto verdict = judge_check(check, watch.policy, nullptr, hits, true);
    apply_waivers(verdict, check, watch.policy, hits, now);
    return verdict.finding == Finding::leak;
  });
}

Coverage coverage_of(const WatchSummary& tally, const Plan& watch, const WatchEnd& end) {
  Coverage coverage{.gaps = tally.gaps,
                    .vantage = tally.counted > 0 ? tally.vantage : Vantage::correlator};
  if (tally.counted > 0) {
    for (auto& gap : coverage.gaps) {
      // A loss has spoilt the rounds that it touched, and says nothing of the others.
      if (gap.is_loss()) gap.kind = Gap::Kind::closed;
      std::erase_if(gap.checks, [&](const std::string& id) {
        return !tally.weights.contains(id) || tally.weights.at(id) == untested;
      });
    }
    std::erase_if(coverage.gaps, [](const Gap& gap) { return gap.checks.empty(); });
  }
  for (const auto& gap : end.unshipped) {
    for (const auto& check : gap.checks) add_gap(coverage, gap, check);
  }
  const auto after = std::max(end.after, tally.last);
  auto pauses = tally.pauses;
  if (end.ending != Ending::leak) add_pause(pauses, tally.last, after, tally.cause);
  for (auto& pause : pauses) {
    pause.from += end.opened_at.time_since_epoch();
    pause.to += end.opened_at.time_since_epoch();
  }
  coverage.watch = {.from = end.opened_at + tally.from,
                    .to = end.opened_at + after,
                    .every = watch.every,
                    .max_pause = watch.policy.max_pause,
                    .rounds = tally.counted,
                    .rounds_not_counted = tally.not_counted,
                    .ended_by = end.ending,
                    .pauses = std::move(pauses)};
  return coverage;
}

Report report_of(const WatchSummary& tally, const Plan& watch, const Report& claims,
                 const std::vector<Hit>& hits) {
  auto report = tally.report;
  for (const auto& check : watch.checks) {
    // What the probe said in a round before the leak is no false negative.
    if (judge_check(check, watch.policy, nullptr, hits, true).leak) report.erase(check.id);
  }
  for (const auto& [id, result] : claims) report[id] = result;
  return report;
}

Report claims_among(const Report& report, const Plan& plan) {
  Report claims;
  for (const auto& check : plan.checks) {
    const auto said = report.find(check.id);
    if (said == report.end()) continue;
    const auto judged = judge_check(check, plan.policy, &said->second, {}, true);
    if (weight_of(judged, judged) >= suspect) claims.insert(*said);
  }
  return claims;
}

CANARY_JSON_FIELDS(WatchSummary, counted, not_counted, from, last, cause, pauses, report, weights,
                   gaps, vantage, launcher_outside)

}  // namespace canary
