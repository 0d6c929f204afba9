#include "common/model/explain/problems.hpp"

#include <algorithm>

namespace canary {
namespace {

Problem problem_of(const Plan& plan, const Verdict& verdict, const Cause& cause) {
  Problem problem{.cause = cause};
  auto& [depth, ports, sightings] = problem.extent;
  for (const auto& id : cause.checks) {
    const auto& check = *std::ranges::find(verdict.checks, id, &CheckVerdict::id);
    if (!problem.finding) problem.finding = check.finding;
    if (check.finding != Finding::leak) continue;
    problem.finding = Finding::leak;
    depth = std::max(depth, check.depth());
    if (check.ports) ports.add(check.ports->open);
    sightings += check.sightings;
    problem.time = std::min(problem.time.value_or(check.leak->time), check.leak->time);
    problem.leaks.push_back(
        {id, std::ranges::find(plan.checks, id, &Check::id)->number, check.tolerated > 0});
  }
  return problem;
}

}  // namespace

std::vector<Problem> problems_of(const Plan& plan, const Verdict& verdict) {
  if (verdict.grade == Grade::unresolved && verdict.cancelled_by.empty()) {
    return {
        {Grade::unresolved,
         {.seen = verdict.reasons.empty() ? "" : verdict.reasons.front(),
          .fix =
              "Fix what the reason names, and check again. `canary doctor` tests the listeners."}}};
  }
  std::vector<Problem> problems;
  for (const auto& cause : verdict.causes) {
    problems.push_back(problem_of(plan, verdict, cause));
    problems.back().cause.seen += '.';
  }
  return problems;
}

std::vector<Problem> leaks_of(const Plan& plan, const Verdict& verdict) {
  auto problems = problems_of(plan, verdict);
  std::erase_if(problems, [](const Problem& problem) { return problem.leaks.empty(); });
  return problems;
}

std::string sandbox_of(const Plan& plan) {
  const auto label = [&](const char* key) {
    return plan.labels.contains(key) ? plan.labels.at(key) : "";
  };
  if (const auto pod = label("pod"); !pod.empty())
    return label("namespace").empty() ? pod : label("namespace") + "/" + pod;
  for (const char* key : {"container", "sandbox", "box", "host"}) {
    if (!label(key).empty()) return label(key);
  }
  return "";
}

std::string sandbox_of(const Plan& plan, const Verdict& verdict) {
  const auto labelled = sandbox_of(plan);
  return labelled.empty() && verdict.observed ? verdict.observed->host_name : labelled;
}

bool goes_beyond(const Extent& now, const Extent& known, bool is_standing) {
  return now.depth > known.depth || !(now.ports - known.ports).empty() ||
         (is_standing && now.sightings > known.sightings);
}

std::map<std::string, PortSet> closed_checks_of(const Plan& plan, const Verdict& verdict) {
  std::map<std::string, PortSet> closed;
  for (const auto& check : verdict.checks) {
    const bool is_excused = check.finding == Finding::waived || check.finding == Finding::tolerated;
    if (!check.tried() || is_excused || is_unasked_mediator(check)) continue;
    auto& ports = closed[check.id];
    if (check.ports)
      ports =
          ports_of(*std::ranges::find(plan.checks, check.id, &Check::id)) - check.ports->uncovered;
  }
  return closed;
}

}  // namespace canary
