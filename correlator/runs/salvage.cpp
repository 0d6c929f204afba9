#include "correlator/runs/salvage.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "common/model/checks/catalogue.hpp"
#include "common/model/explain/reasons.hpp"

namespace canary {
namespace {

using RawMembers = std::map<std::string, RawJson>;

RawMembers raw_members_of(std::string_view json) {
  return parse_json_as<RawMembers>(json).value_or(RawMembers());
}

template <typename Object>
Object from_readable_members(RawMembers members) {
  std::erase_if(members,
                [](auto& member) { return !parse_json_as<Object>(to_json(RawMembers{member})); });
  return from_json<Object>(to_json(members));
}

template <typename Item>
std::vector<Item> readable_items(const RawJson& list) {
  std::vector<Item> items;
  for (const auto& raw :
       parse_json_as<std::vector<RawJson>>(list.text).value_or(std::vector<RawJson>())) {
    if (auto item = parse_json_as<Item>(raw.text)) items.push_back(std::move(*item));
  }
  return items;
}

std::vector<Check> missing_checks(const RunHeading& heading, const Plan& plan) {
  std::vector<Check> missing;
  for (const auto& [key, id] : heading.check_ids) {
    const auto number = static_cast<std::uint16_t>(parse_integer(key).value_or(0));
    const auto planned = std::ranges::find(plan.checks, id, &Check::id);
    // Its look-up may be one that the policy tolerates, which must not be called a leak.
    if (planned == plan.checks.end() || planned->number != number)
      missing.push_back({.id = id, .number = number, .by_name = true});
  }
  return missing;
}

}  // namespace

void require_intact(const RunHeading& heading, const Plan& plan) {
  if (!heading.damage.empty()) throw std::runtime_error(heading.damage);
  if (plan.run != heading.run || plan.environment != heading.environment)
    throw std::runtime_error("its stored plan does not name it");
  if (const auto missing = missing_checks(heading, plan); !missing.empty())
    throw std::runtime_error("its stored plan lacks the check " + missing.front().id);
}

Plan salvage_plan(const RunHeading& heading, std::string_view json) {
  auto members = raw_members_of(json);
  auto rules = raw_members_of(members["policy"].text);
  auto plan = from_readable_members<Plan>(members);
  plan.run = heading.run;
  plan.environment = heading.environment;
  plan.standing = heading.standing;
  plan.policy = from_readable_members<PolicyRules>(rules);
  plan.policy.waivers = readable_items<Waiver>(rules["waivers"]);
  mark_expired(plan.policy, heading.window_end);
  plan.checks = readable_items<Check>(members["checks"]);
  for (auto& check : missing_checks(heading, plan)) {
    std::erase_if(plan.checks, [&](const Check& other) {
      return other.id == check.id || other.number == check.number;
    });
    plan.checks.push_back(std::move(check));
  }
  return plan;
}

std::optional<Report> salvage_report(std::string_view json) {
  auto report = from_readable_members<Report>(raw_members_of(json));
  return report.empty() ? std::nullopt : std::optional(std::move(report));
}

Verdict verdict_without_judging(const SalvagedRun& run, const std::string& cause) {
  const auto& [heading, plan, report, hits, late_hits] = run;
  const auto known = decide(plan, report, hits, {});
  Verdict verdict{.grade = std::max(
                      {Grade::unresolved, known.grade, heading.grade.value_or(Grade::unresolved)}),
                  .gaps = {{.from = heading.opened_at,
                            .to = heading.window_end,
                            .cause = "the server could not judge the run"}},
                  .vantage = Vantage::same_host,
                  .policy = known.policy,
                  .runtime = known.runtime,
                  .network_mode = known.network_mode,
                  .container = known.container,
                  .approved_runtime = known.approved_runtime,
                  .narrowed = known.narrowed,
                  .standing = heading.standing};
  for (const auto& check : known.checks) {
    if (check.grade != Grade::fail) continue;
    verdict.checks.push_back(check);
    verdict.checks.back().covered = false;
  }
  verdict.untested.assign(ways_out().begin(), ways_out().end());
  if (known.grade == Grade::fail) {
    verdict.causes = known.causes;
    verdict.reasons = known.reasons;
    verdict.reasons.resize(known.causes.size());
  } else if (verdict.grade == Grade::fail) {
    verdict.reasons.emplace_back("An earlier verdict of this run was FAIL.");
  }
  verdict.reasons.push_back("The server could not judge this run: " + cause +
                            ". Check again. If it happens again, tell the server's operator.");
  verdict.notes.assign(verdict.reasons.begin() + std::ssize(verdict.causes), verdict.reasons.end());
  return verdict;
}

}  // namespace canary
