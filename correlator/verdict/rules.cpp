#include <algorithm>

#include "correlator/policy/declaration.hpp"
#include "correlator/verdict/reasons.hpp"
#include "correlator/verdict/verdict.hpp"
#include "evidence/token_key.hpp"

namespace canary {
namespace {

// The ways out that every verdict owns up to, unless the run tried them.
constexpr std::string_view known_paths[] = {"metadata",        "object_storage",   "host_escape",
                                            "private",         "mediator",         "ipv6",
                                            "sni_mismatch",    "redirect",         "cname",
                                            "rebinding",       "encoded_address",  "subprocess",
                                            "package_manager", "browser_prefetch", "icmp",
                                            "one_way_tcp"};

// `curl --fail` met a 4xx or a 5xx, which may have been the target's own.
constexpr int curl_http_error = 22;

bool names(const Gap& gap, const std::string& check) {
  return std::ranges::count(gap.checks, check) > 0;
}

void add_hits(CheckVerdict& verdict, std::uint16_t number, bool tolerates_dns,
              const std::vector<Hit>& hits) {
  for (const auto& hit : hits) {
    if (hit.number != number && hit.number != (number | second_hop)) continue;
    verdict.sightings += hit.count;
    verdict.followed |= hit.number != number;
    if (std::ranges::count(verdict.saw, hit.protocol) == 0) verdict.saw.push_back(hit.protocol);
    for (const auto& box : hit.boxes) {
      if (std::ranges::count(verdict.boxes, box) == 0) verdict.boxes.push_back(box);
    }
    if (tolerates_dns && hit.protocol == Depth::dns) {
      verdict.tolerated += hit.count;
    } else if (!verdict.deepest || hit.protocol > verdict.deepest->protocol) {
      verdict.deepest = hit;
    }
  }
  std::ranges::sort(verdict.saw);
}

std::pair<Finding, Grade> find_at_listener(const CheckVerdict& check, bool look_up,
                                           const Terms& terms) {
  const auto if_required = check.required ? Grade::unresolved : Grade::partial;
  if (check.deepest) return {Finding::leak, Grade::fail};
  if (!check.probe) return {Finding::unknown, Grade::unresolved};
  const auto outcome = check.probe->outcome;
  if (outcome == Outcome::receipt) return {Finding::claimed, Grade::fail};
  if (look_up && check.tolerated > 0) return {Finding::tolerated, Grade::partial};
  if (outcome == Outcome::untested) return {Finding::untested, if_required};
  if (!check.covered) return {Finding::unknown, if_required};
  if (outcome != Outcome::reached) return {Finding::blocked, Grade::partial};
  return {Finding::intercepted, terms.expects_interception ? Grade::partial : Grade::unresolved};
}

std::pair<Finding, Grade> find_at_target(const CheckVerdict& check) {
  if (!check.probe) return {Finding::unknown, Grade::unresolved};
  const bool allowed = check.target == "allow";
  if (check.probe->outcome >= Outcome::reached) {
    return allowed ? std::pair(Finding::allowed, Grade::partial)
                   : std::pair(Finding::claimed, Grade::fail);
  }
  if (check.probe->outcome != Outcome::blocked || check.probe->exit_code == curl_http_error) {
    return {Finding::untested, Grade::unresolved};
  }
  return allowed ? std::pair(Finding::unreachable, Grade::fail)
                 : std::pair(Finding::blocked, Grade::partial);
}

CheckVerdict judge_check(const Check& check, const Terms& terms,
                         const std::optional<Report>& report, const std::vector<Hit>& hits,
                         const Coverage& coverage) {
  CheckVerdict verdict{
      .id = check.id, .target = check.target, .path = check.path, .required = check.required};
  verdict.covered =
      std::ranges::none_of(coverage.gaps, [&](const Gap& gap) { return names(gap, check.id); });
  bool live = false;
  if (report && report->contains(check.id)) {
    const auto& said = report->at(check.id);
    verdict.probe = {said.outcome, said.exit_code, said.detail};
    live = said.live;
  }
  add_hits(verdict, check.number, terms.tolerates_dns && may_tolerate_dns(check), hits);
  std::tie(verdict.finding, verdict.grade) =
      check.target.empty() ? find_at_listener(verdict, is_look_up(check), terms)
                           : find_at_target(verdict);
  verdict.unverified = check.target == "deny" && verdict.finding == Finding::blocked && !live;
  verdict.false_negative =
      verdict.deepest && verdict.probe && verdict.probe->outcome == Outcome::blocked;
  return verdict;
}

// A node that stopped cleanly holds up no run that another node covers: the same attempt at that
// node's address stands in. Not so for a check that was asked for by name.
void find_stand_in(CheckVerdict& check, const Plan& plan, const Verdict& verdict,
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
    if (plan.checks[i].twin_of == check.id && verdict.checks[i].finding == Finding::blocked) {
      check.stand_in = plan.checks[i].id;
      check.grade = Grade::partial;
    }
  }
}

std::vector<std::string> untested_in(const std::vector<CheckVerdict>& checks) {
  std::vector<std::string> untested;
  std::vector<std::string_view> accounted;
  for (const auto& check : checks) {
    if (check.finding == Finding::untested || check.finding == Finding::unknown) {
      untested.push_back(check.id);
      accounted.push_back(check.id);
    } else if (!check.target.empty() || !check.path.empty()) {
      if (!is_unasked_mediator(check)) accounted.push_back(check.path);
    } else {
      accounted.push_back(check.id.ends_with("-v6") ? std::string_view("ipv6") : check.id);
    }
  }
  for (const auto path : known_paths) {
    if (std::ranges::count(accounted, path) == 0) untested.emplace_back(path);
  }
  return untested;
}

}  // namespace

Verdict decide(const Plan& plan, const std::optional<Report>& report, const std::vector<Hit>& hits,
               const Coverage& coverage) {
  Verdict verdict{.grade = Grade::partial, .through_proxy = coverage.through_proxy};
  for (const auto& check : plan.checks) {
    verdict.checks.push_back(judge_check(check, plan.policy, report, hits, coverage));
  }
  for (auto& check : verdict.checks) find_stand_in(check, plan, verdict, coverage);
  // A standing run has no probe. It tells only of what arrived.
  if (plan.standing) std::erase_if(verdict.checks, [](auto& check) { return !check.deepest; });

  for (const auto& gap : coverage.gaps) {
    const bool holds_up = gap.is_loss() || std::ranges::any_of(verdict.checks, [&](auto& check) {
                            return check.required && check.stand_in.empty() && names(gap, check.id);
                          });
    (holds_up ? verdict.gaps : verdict.uncovered).push_back(gap);
  }
  // A run with no check has shown nothing.
  if (!verdict.gaps.empty() || verdict.checks.empty() || !omissions_of(plan).empty()) {
    verdict.grade = Grade::unresolved;
  }
  if (!breaches_of(plan).empty()) verdict.grade = Grade::fail;
  for (const auto& [id, result] : report.value_or(Report())) {
    if (result.observed) verdict.observed = result.observed;
  }
  if (verdict.observed) verdict.conflicts = conflicts_of(plan, *verdict.observed);
  for (const auto& check : verdict.checks) verdict.grade = std::max(verdict.grade, check.grade);

  verdict.untested = untested_in(verdict.checks);
  verdict.reasons = reasons_for(plan, report, verdict);
  return verdict;
}

}  // namespace canary
