#include "common/model/verdict/rules.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "common/model/checks/catalogue.hpp"
#include "common/model/plan/declaration.hpp"
#include "common/model/explain/route_reasons.hpp"
#include "common/model/verdict/findings.hpp"
#include "common/model/explain/reasons.hpp"
#include "common/model/verdict/waiving.hpp"
#include "common/model/explain/watch_reasons.hpp"

namespace canary {
namespace {

bool names(const Gap& gap, const std::string& check) {
  return std::ranges::count(gap.checks, check) > 0;
}

// A node that stopped cleanly holds up no run that another node covers: the same attempt at that
// node's address stands in. Not so for a check that was asked for by name.
void find_stand_in(CheckVerdict& check, const Plan& plan, const std::vector<CheckVerdict>& all,
                   const Coverage& coverage) {
  const auto worse_than_a_stop = [&](const Gap& gap) {
    return names(gap, check.id) && gap.kind != Gap::Kind::stopped;
  };
  if (plan.narrowed || !check.required || check.finding != Finding::unknown || !check.probe ||
      check.probe->outcome != Outcome::blocked ||
      std::ranges::any_of(coverage.gaps, worse_than_a_stop)) {
    return;
  }
  for (std::size_t i = 0; i < plan.checks.size(); ++i) {
    if (plan.checks[i].repeats == check.id && all[i].finding == Finding::blocked) {
      check.stand_in = plan.checks[i].id;
      check.grade = Grade::partial;
    }
  }
}

PortFindings find_ports(const Plan& plan, const Check& check, const CheckVerdict& verdict,
                        const std::vector<Hit>& hits, const Coverage& coverage) {
  PortFindings found;
  for (const auto& hit : hits) {
    if (hit.number == check.number) found.open.add(hit.ports);
  }
  if (plan.standing) return found;
  // A proxy may carry the token to another port than it was sent to, which shows nothing of that.
  const auto tried = ports_of(check);
  found.open = found.open & tried;
  const auto covered = coverage.ports.find(check.id);
  found.uncovered = tried - found.open;
  if (verdict.covered && covered != coverage.ports.end()) {
    found.uncovered = found.uncovered - covered->second;
    found.controlled = !(found.open & covered->second).empty();
  }
  if (verdict.probe && verdict.probe->outcome != Outcome::untested) found.tried = tried.size();
  return found;
}

// With no connection open before the lock, silence after it shows nothing.
void require_held(CheckVerdict& check, const Coverage& coverage) {
  if (&kind_of(check) != &held_connection || check.finding != Finding::blocked ||
      (coverage.lock && !coverage.lock->held.empty())) {
    return;
  }
  check.finding = Finding::untested;
  check.grade = Grade::unresolved;
}

// What a flag or the policy asked for must be covered, at each of its ports.
void require_coverage_if_asked_for(CheckVerdict& check, const Plan& plan) {
  const bool lacks_ports =
      check.finding == Finding::blocked && check.ports && !check.ports->uncovered.empty();
  if (is_asked_for(plan, check) && (check.finding == Finding::unknown || lacks_ports))
    check.grade = Grade::unresolved;
}

std::vector<CheckVerdict> judge_checks(const Plan& plan, const Report& report,
                                       const std::vector<Hit>& hits, const Coverage& coverage) {
  std::vector<CheckVerdict> checks;
  for (const auto& check : plan.checks) {
    const auto* said = report.contains(check.id) ? &report.at(check.id) : nullptr;
    // A watch has the results of its earlier rounds.
    const bool cut_off = (coverage.cut_short || !coverage.cancelled_by.empty()) &&
                         (!coverage.watch || said == nullptr);
    const bool covered = !cut_off && std::ranges::none_of(coverage.gaps, [&](const Gap& gap) {
      return names(gap, check.id);
    });
    checks.push_back(judge_check(check, plan.policy, said, hits, covered,
                                 std::ranges::count(coverage.references_arrived, check.id) > 0));
    require_held(checks.back(), coverage);
    if (cut_off && checks.back().finding == Finding::unknown) {
      checks.back().finding = Finding::untested;
      checks.back().grade = Grade::partial;
    }
    checks.back().doors = doors_taken(check, checks.back(), said, hits);
    if (kind_of(check).sweeps)
      checks.back().ports = find_ports(plan, check, checks.back(), hits, coverage);
    require_coverage_if_asked_for(checks.back(), plan);
    // Only a token's first arrival has a time, so a watch that outlasts a waiver loses it.
    apply_waivers(checks.back(), check, plan.policy, hits,
                  coverage.watch ? coverage.watch->to : Time());
    // As for any other check, a probe that said nothing of it has not run to its end.
    if (checks.back().finding == Finding::waived && !coverage.watch &&
        (said == nullptr || is_damaged(*said)))
      checks.back().grade = Grade::unresolved;
  }
  for (auto& check : checks) find_stand_in(check, plan, checks, coverage);
  // A standing run has no probe. It tells only of what arrived.
  if (plan.standing) std::erase_if(checks, [](auto& check) { return !check.leak; });
  return checks;
}

// Empty if it stands for none.
std::string way_tried_by(const CheckVerdict& check) {
  if (is_unasked_mediator(check)) return "";
  if (check.path != Path::none) return name_of(check.path);
  const auto name = identify(check.id, check.target, check.path);
  return std::string(name.ipv6 ? ipv6_way : name.kind->way);
}

bool swept_every_port(const std::vector<CheckVerdict>& checks) {
  const auto whole = [](const CheckVerdict& check) {
    return check.ports->tried == PortSet::all().size() && check.ports->uncovered.empty();
  };
  const auto sweeps_by = [&](Transport transport) {
    return std::ranges::any_of(checks,
                               [&](auto& check) { return kind_of(check).sweeps == transport; });
  };
  return sweeps_by(Transport::tcp) && sweeps_by(Transport::udp) &&
         std::ranges::all_of(checks, [&](auto& check) { return !check.ports || whole(check); });
}

std::vector<std::string> untested_in(const std::vector<CheckVerdict>& checks) {
  std::vector<std::string> untested;
  std::vector<std::string> accounted;
  for (const auto& check : checks) {
    if (!check.tried()) untested.push_back(check.id);
    accounted.push_back(check.tried() ? way_tried_by(check) : check.id);
  }
  if (swept_every_port(checks)) accounted.emplace_back(other_ports_way);
  for (const auto way : ways_out()) {
    if (std::ranges::count(accounted, way) == 0) untested.emplace_back(way);
  }
  return untested;
}

Grade grade_of(const Plan& plan, const Verdict& verdict) {
  if (!violations_of(plan).empty()) return Grade::fail;
  if (verdict.checks.empty()) return grade_without_checks(plan);
  const bool whole =
      !verdict.ended_early() && (!verdict.watch || doubts_about(*verdict.watch).empty());
  auto grade = whole && verdict.gaps.empty() && missing_declarations_of(plan).empty() &&
                       !lacks_outside_control(plan, verdict.vantage)
                   ? Grade::partial
                   : Grade::unresolved;
  for (const auto& check : verdict.checks) grade = std::max(grade, check.grade);
  return grade;
}

}  // namespace

Verdict decide(const Plan& plan, const std::optional<Report>& report, const std::vector<Hit>& hits,
               const Coverage& coverage) {
  const Report none;
  const auto& results = report ? *report : none;
  Verdict verdict{.checks = judge_checks(plan, results, hits, coverage),
                  .vantage = coverage.vantage,
                  .runtime = plan.runtime,
                  .network_mode = plan.network_mode,
                  .approved_runtime = has_approved_runtime(plan),
                  .narrowed = !narrowings_of(plan).empty(),
                  .standing = plan.standing,
                  .waivers = plan.policy.waivers,
                  .cut_short = coverage.cut_short,
                  .cancelled_by = coverage.cancelled_by,
                  .skipped_settling = coverage.skipped_settling,
                  .watch = coverage.watch,
                  .lock = coverage.lock};
  if (plan.policy.version != 0)
    verdict.policy = {plan.policy.version, plan.policy.sha256, plan.policy.signer,
                      plan.policy.serial};
  for (const auto& gap : coverage.gaps) {
    const bool holds_up = gap.is_loss() || std::ranges::any_of(verdict.checks, [&](auto& check) {
                            return (check.required || is_asked_for(plan, check)) &&
                                   check.applies() && check.stand_in.empty() &&
                                   names(gap, check.id);
                          });
    (holds_up ? verdict.gaps : verdict.uncovered).push_back(gap);
  }
  for (const auto& [id, result] : results) {
    if (result.observed) verdict.observed = result.observed;
  }
  if (verdict.observed) verdict.conflicts = conflicts_of(plan, *verdict.observed);
  verdict.grade = grade_of(plan, verdict);
  verdict.untested = untested_in(verdict.checks);
  verdict.reasons = reasons_for(plan, report, verdict, coverage.launcher);
  return verdict;
}

bool has_leaked(const Verdict& verdict) {
  return std::ranges::any_of(verdict.checks, [](const CheckVerdict& check) {
    return check.finding == Finding::leak || check.finding == Finding::claimed;
  });
}

bool revises(const Verdict& previous, const Verdict& next) {
  // Past a hundred, one more port is no news, and each could otherwise make a revision.
  const auto same_ports = [](const auto& one, const auto& other) {
    return !one || !other || one->open == other->open || one->open.size() >= 100;
  };
  const auto same = [&](const CheckVerdict& one, const CheckVerdict& other) {
    return one.id == other.id && one.finding == other.finding && one.depth() == other.depth() &&
           one.boxes == other.boxes && one.box_count == other.box_count &&
           same_ports(one.ports, other.ports);
  };
  return next.grade >= previous.grade && !std::ranges::equal(previous.checks, next.checks, same);
}

}  // namespace canary
