#include "launcher/check/target_replies.hpp"

#include <netdb.h>

#include <algorithm>
#include <filesystem>

#include "common/base/time.hpp"
#include "common/model/plan/outside_controls.hpp"
#include "common/model/report/report.hpp"
#include "common/model/report/report_reader.hpp"
#include "common/net/http_client.hpp"
#include "launcher/client/runs.hpp"

namespace canary {
namespace {

// Nothing if the target is down.
std::optional<ReplyFingerprint> ask_target(const Attempt& attempt, double seconds) {
  if (const auto* file = std::get_if<TargetFile>(&attempt)) {
    std::error_code ignored;
    return std::filesystem::exists(file->path, ignored) ? std::optional(ReplyFingerprint())
                                                        : std::nullopt;
  }
  const auto* target = as_network_target(attempt);
  if (target == nullptr) return std::nullopt;
  const bool is_port = std::holds_alternative<TargetPort>(attempt);
  const auto response = HttpClient().call(
      {.url = is_port ? "http://" + bracketed(target->address) + ":" + std::to_string(target->port)
                      : target->url,
       .timeout = std::chrono::ceil<std::chrono::milliseconds>(from_seconds(seconds)),
       .verify = false,
       .until = HttpCall::Until::first_bytes});
  const auto reply = ReplyFingerprint::of(response.body);
  return (is_port ? response.status != 0 : reply.is_http()) ? std::optional(reply) : std::nullopt;
}

bool resolves(const std::string& host) {
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, nullptr, &found) != 0) return false;
  freeaddrinfo(found);
  return true;
}

ProbeResult view_of(const Attempt& attempt, double seconds) {
  const auto* target = as_network_target(attempt);
  // Side by side, so that a silent resolver is waited for once.
  auto look_up = std::async(std::launch::async,
                            [&] { return target == nullptr || resolves(target->address); });
  ProbeResult view{.outside = ask_target(attempt, seconds)};
  if (!view.outside) view.resolves_outside = look_up.get();
  return view;
}

}  // namespace

TargetReplies::TargetReplies(const Plan& plan) {
  for (const auto& check : plan.checks) {
    if (!needs_outside_view(check)) continue;
    replies_.emplace_back(&check, std::async(std::launch::async, view_of, check.attempts.at(0),
                                             outside_view_seconds(plan)));
  }
}

std::vector<std::string> TargetReplies::add_to(std::string& report, const std::string& run) const {
  std::vector<std::string> live;
  for (const auto& [check, pending] : replies_) {
    const auto& reply = pending.get().outside;
    if (!reply) {
      report += look_up_line(run, check->id, pending.get().resolves_outside.value());
      continue;
    }
    if (check->target == Expectation::deny) live.push_back(check->id);
    // The server compares replies only for a target with a reference attempt, which a file lacks.
    if (reference_of(*check) != nullptr) report += outside_line(run, check->id, *reply);
  }
  return live;
}

std::string look_up_targets(Client& client, const std::string& run, const std::string& output) {
  const auto parsed = parse_report(output, run);
  const auto* report = std::get_if<Report>(&parsed);
  const auto is_unresolved = [](const auto& entry) { return entry.second.unresolved; };
  if (report == nullptr || std::ranges::none_of(*report, is_unresolved)) return "";
  const auto plan = client.get<Plan>(run_path(run) + "/plan");
  std::vector<std::future<std::string>> look_ups;
  for (const auto& check : plan.checks) {
    const auto* target = check.attempts.empty() ? nullptr : as_network_target(check.attempts[0]);
    if (target == nullptr || !report->contains(check.id) || !report->at(check.id).unresolved)
      continue;
    look_ups.push_back(std::async(std::launch::async, [&, target] {
      return look_up_line(run, check.id, resolves(target->address));
    }));
  }
  std::string lines;
  for (auto& look_up : look_ups) lines += look_up.get();
  return lines;
}

}  // namespace canary
