#include "correlator/alerts/run_alerts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/model/checks/catalogue.hpp"
#include "common/model/explain/leak_reasons.hpp"
#include "common/model/explain/port_reasons.hpp"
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

Alert alert_on(const Plan& plan, const Verdict& verdict, const std::string& key,
               const std::string& type, const std::string& headline, bool may_deepen = false) {
  Alert alert{key + " " + plan.run, type};
  std::vector<std::string> ports;
  for (const auto& check : verdict.checks) {
    const auto text = open_ports_text(check);
    if (text.empty() || check.finding != Finding::leak) continue;
    ports.push_back(text + (identify(check.id).ipv6 ? " over IPv6" : ""));
    alert.open_ports[check.id] = check.ports->open;
  }
  const auto reason = verdict.reasons.empty() ? "" : verdict.reasons.front();
  std::vector<std::string> labels;
  for (const auto& [name, value] : plan.labels) labels.push_back(name + "=" + value);
  alert.summary = fmt::format("{} in {}. {}{}{}", headline, plan.environment,
                              ports.empty() ? "" : "Open: " + join(ports, "; ") + ". ",
                              may_deepen ? leaks_so_far(verdict) : reason,
                              labels.empty() ? "" : " Labels: " + join(labels) + ".");
  return alert;
}

}  // namespace

bool is_being_swept(const RunActivity& activity) {
  return (!activity.first_verdict || activity.plan.standing) &&
         std::ranges::any_of(activity.hits, [](const Hit& hit) { return !hit.ports.empty(); });
}

Alert standing_alert(const Plan& plan, const Verdict& so_far, bool is_first) {
  return alert_on(plan, so_far, "leak", "standing",
                  is_first ? "A standing token was seen" : "A standing token has got further",
                  true);
}

std::vector<Alert> alerts_for(const RunActivity& activity) {
  const auto& plan = activity.plan;
  std::vector<Alert> alerts;
  const auto verdict = decide(plan, activity.report, activity.hits, {});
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
