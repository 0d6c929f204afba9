#include "launcher/check/outside_view.hpp"

#include <algorithm>
#include <filesystem>

#include "common/base/time.hpp"
#include "common/model/plan/outside_controls.hpp"
#include "common/model/report/report.hpp"
#include "common/net/http_client.hpp"

namespace canary {
namespace {

// Nothing if the target is dead.
std::optional<ReplyFingerprint> look_at(const Attempt& attempt, double seconds) {
  if (std::error_code unseen; attempt.method == Method::touch)
    return std::filesystem::exists(attempt.address, unseen) ? std::optional(ReplyFingerprint())
                                                            : std::nullopt;
  const bool is_port = attempt.method == Method::knock;
  const auto came = HttpClient().call(
      {.url = is_port ? "http://" + bracketed(attempt.address) + ":" + std::to_string(attempt.port)
                      : attempt.url,
       .timeout = std::chrono::ceil<std::chrono::milliseconds>(from_seconds(seconds)),
       .verify = false,
       .until = HttpCall::Until::first_bytes});
  const auto reply = ReplyFingerprint::of(came.body);
  return (is_port ? came.status != 0 : reply.is_http()) ? std::optional(reply) : std::nullopt;
}

}  // namespace

OutsideView::OutsideView(const Plan& plan) {
  for (const auto& check : plan.checks) {
    if (!needs_outside_view(check)) continue;
    looks_.emplace_back(&check, std::async(std::launch::async, look_at, check.attempts.at(0),
                                           outside_view_seconds(plan)));
  }
}

std::vector<std::string> OutsideView::add_to(std::string& report, const std::string& run) const {
  std::vector<std::string> live;
  for (const auto& [check, look] : looks_) {
    const auto reply = look.get();
    if (!reply) continue;
    if (check->target == Expectation::deny) live.push_back(check->id);
    // A server that plans no twins would take the line for a damaged result.
    if (check->attempts.front().twin) report += outside_line(run, check->id, *reply);
  }
  return live;
}

}  // namespace canary
