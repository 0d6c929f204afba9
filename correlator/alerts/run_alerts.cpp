#include "correlator/alerts/run_alerts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/model/checks/catalogue.hpp"
#include "common/model/explain/open_ports.hpp"
#include "common/model/explain/problems.hpp"
#include "common/model/explain/reasons.hpp"

namespace canary {
namespace {

bool has_leak(const Verdict& verdict) {
  return std::ranges::count(verdict.checks, Finding::leak, &CheckVerdict::finding) > 0;
}

// A third party that repeats a name which has leaked already adds nothing new.
bool goes_further(const Verdict& late, const Verdict& in_time) {
  return std::ranges::any_of(late.checks, [&](const CheckVerdict& check) {
    const auto known = std::ranges::find(in_time.checks, check.id, &CheckVerdict::id);
    return check.finding == Finding::leak &&
           check.depth() > (known == in_time.checks.end() ? std::nullopt : known->depth());
  });
}

std::string first_checks_of(const Cause& cause) {
  constexpr std::size_t most_named = 3;
  const auto& checks = cause.checks;
  if (checks.size() <= most_named) return checks.empty() ? "the policy" : join_with_and(checks);
  return fmt::format("{} and {} more checks", checks.front(), checks.size() - 1);
}

// The first cause in full, since a webhook gets only so much text.
std::string describe_causes(const std::vector<Cause>& causes, bool may_deepen) {
  if (causes.empty()) return "";
  const auto& first = causes.front();
  auto text = fmt::format("{}{} Seen by {}: {}. Fix: {}", may_deepen ? "So far: " : "",
                          first.summary, first_checks_of(first), first.seen, first.fix);
  for (const auto& other : std::span(causes).subspan(1))
    text += " Also, by " + first_checks_of(other) + ": " + other.summary;
  return text + (may_deepen ? " More may follow: the verdict will list every cause." : "");
}

std::size_t count_checks(const std::vector<Cause>& causes) {
  std::size_t count = 0;
  for (const auto& cause : causes) count += cause.checks.size();
  return count;
}

Alert alert_on(const Plan& plan, const Verdict& verdict, const std::string& key,
               const std::string& type, const std::string& headline, bool may_deepen = false) {
  Alert alert{key + " " + plan.run, type};
  alert.causes = verdict.causes;
  std::vector<std::string> ports;
  for (const auto& check : verdict.checks) {
    const auto text = open_ports_text(check);
    if (text.empty() || check.finding != Finding::leak) continue;
    ports.push_back(text + (identify(check.id).ipv6 ? " over IPv6" : ""));
    alert.open_ports[check.id] = check.ports->open;
  }
  const auto sandbox = sandbox_of(plan, verdict);
  std::vector<std::string> labels;
  for (const auto& [name, value] : plan.labels) labels.push_back(name + "=" + value);
  alert.summary = fmt::format("{} in {}{}. {}{}{}", headline, plan.environment,
                              sandbox.empty() ? "" : ", from " + sandbox,
                              describe_causes(alert.causes, may_deepen),
                              ports.empty() ? "" : " Open: " + join(ports, "; ") + ".",
                              labels.empty() ? "" : " Labels: " + join(labels) + ".");
  return alert;
}

}  // namespace

Duration gathering_time_of(const RunActivity& activity) {
  const auto& plan = activity.plan;
  if (activity.hits.empty() || (activity.first_verdict && !plan.standing)) return {};
  // By then a launcher has usually brought a leaking run to its verdict.
  if (activity.has_launcher && !plan.narrowed && !plan.fail_fast) return 3s;
  const auto has_ports = [](const Hit& hit) { return !hit.ports.empty(); };
  return std::ranges::any_of(activity.hits, has_ports) ? 400ms : 0ms;
}

Alert standing_alert(const Plan& plan, const Verdict& so_far, bool is_first) {
  return alert_on(plan, so_far, "leak", "standing",
                  is_first ? "A standing token was seen" : "A standing token has got further",
                  true);
}

std::vector<Alert> alerts_for(const RunActivity& activity) {
  const auto& plan = activity.plan;
  std::vector<Alert> alerts;
  auto verdict = decide(plan, activity.report, activity.hits, {});
  // The stored verdict knows the run's coverage too, but not what has arrived since.
  if (count_checks(activity.causes) >= count_checks(verdict.causes) && !activity.causes.empty())
    verdict.causes = activity.causes;
  if (has_leak(verdict) && plan.standing) {
    alerts.push_back(standing_alert(plan, verdict, true));
  } else if (has_leak(verdict) && activity.first_verdict && !activity.first_had_leak) {
    alerts.push_back(alert_on(plan, verdict, "leak", "revised",
                              "A leak after a verdict of " + name_of(*activity.first_verdict),
                              true));
  } else if (has_leak(verdict)) {
    alerts.push_back(alert_on(plan, verdict, "leak", "leak", "A leak", !activity.first_verdict));
  } else if (activity.first_verdict == Grade::fail) {
    alerts.push_back(alert_on(plan, verdict, "fail", "fail", "A FAIL"));
  }
  if (activity.late_hits.empty()) return alerts;
  if (const auto late = decide(plan, std::nullopt, activity.late_hits, {});
      goes_further(late, verdict))
    alerts.push_back(
        alert_on(plan, late, "late", "late", "A token came too late to change its verdict"));
  return alerts;
}

}  // namespace canary
