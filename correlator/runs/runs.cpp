#include "correlator/runs/runs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/crypto.hpp"
#include "common/base/json_fields.hpp"
#include "common/base/text.hpp"
#include "common/model/explain/problems.hpp"
#include "common/model/explain/reasons.hpp"
#include "common/model/plan/declaration.hpp"
#include "common/model/plan/outside_controls.hpp"
#include "correlator/refusal.hpp"
#include "correlator/runs/damaged_runs.hpp"
#include "correlator/store/bad_rows.hpp"

namespace canary {
namespace {

// Every open run adds a little to the judge's work, and to the time until the last of them has its
// verdict.
constexpr int max_open_runs = 5000;

struct LastRun {
  Time now;
  std::string id;  // empty if there is no run

  void fields(JsonFields& json) {
    json.required("now", now);
    json.required("id", id);
  }
};

void require_room_for_run(Transaction& transaction, std::int64_t key,
                          const std::string& environment) {
  if (transaction.get<int>("count_open_runs", {key, environment}) < max_open_runs) return;
  throw Refusal(429, fmt::format("This key has {} runs open in '{}', which is the most.\n"
                                 "Let some end, cancel them with `canary run cancel`, or use "
                                 "another key.",
                                 max_open_runs, environment));
}

RunActivity salvaged_activity(Transaction& transaction, const std::string& run) {
  auto [heading, plan, report, hits, late_hits] = load_salvaged_run(transaction, run);
  RunActivity activity{std::move(plan), std::move(report), std::move(hits), std::move(late_hits)};
  activity.lasted_to = heading.window_end;
  const auto verdicts = load_stored_verdicts(transaction, run);
  if (verdicts.empty()) return activity;
  const auto first = verdicts.front().verdict.value_or(Verdict());
  activity.first_verdict = first.grade;
  activity.first_had_leak =
      std::ranges::count(first.checks, Finding::leak, &CheckVerdict::finding) > 0;
  return activity;
}

}  // namespace

const AnnouncedZone& choose_zone(const Announcement& fleet, const std::string& name) {
  std::vector<std::string> known;
  for (const auto& zone : fleet.zones) {
    if (name.empty() || zone.name == to_lower(name)) return zone;
    known.push_back(zone.name);
  }
  if (known.empty()) {
    throw Refusal(409,
                  "No listener has announced a zone.\nStart one; `canary node list` shows them.");
  }
  throw Refusal(
      422, "There is no zone '" + printable(name, 80) + "'.\nChoose from: " + join(known) + ".");
}

Plan plan_for(RunRequest request, const Announcement& fleet, const Policy& policy,
              const TokenSource& tokens) {
  request.seed = random_number(8);
  auto made =
      make_plan(request, {choose_zone(fleet, request.plan.zone), fleet.endpoints, policy}, tokens);
  if (const auto* refusal = std::get_if<PlanRefusal>(&made)) throw Refusal(422, refusal->reason);
  return std::get<Plan>(std::move(made));
}

std::string control_token(TokenKey& key, const RunId& run, std::uint16_t number) {
  return key.encode(
      {control_environment, run, static_cast<std::uint16_t>(number | outside_control)});
}

RunId next_run_id(Transaction& transaction) {
  const auto last = transaction.get<LastRun>("last_run");
  auto id = RunId::fresh(last.now);
  const auto before = RunId::parse(last.id).value_or(RunId());
  id.milliseconds = std::max(id.milliseconds, before.milliseconds + 1);
  return id;
}

Plan open_run(Transaction& transaction, TokenKey key, const Announcement& fleet,
              const RunRequest& request, std::int64_t opened_by, PolicySigners signers) {
  const auto environment = find_live_environment(transaction, request.plan.environment);
  require_room_for_run(transaction, opened_by, environment.name);
  auto run = next_run_id(transaction);
  if (request.plan.is_watch()) run = run.of_round(0);
  std::uint16_t last_number = 0;
  const TokenSource tokens{
      [&](const std::string&) { return ++last_number; },
      [&](std::uint16_t number) { return key.encode({environment.id, run, number}); },
      [&](std::uint16_t number) { return control_token(key, run, number); }};
  auto plan = plan_for(request, fleet, current_policy(transaction, environment, signers), tokens);
  plan.run = run.text();
  store_run(transaction, plan, opened_by, std::nullopt);
  if (plan.is_watch() && !plan.unprobed) transaction.run("open_watch", {plan.run});
  return plan;
}

void store_run(Transaction& transaction, const Plan& plan, std::optional<std::int64_t> opened_by,
               std::optional<Time> opened_at) {
  const bool full = !plan.standing && narrowings_of(plan).empty();
  transaction.run("open_run", {plan.run, plan.environment, opened_by, to_json(plan),
                               to_json(ids_by_number(plan)), from_seconds(plan.deadline), opened_at,
                               full, plan.fail_fast});
}

RunState load_run(Transaction& transaction, const std::string& run) {
  RunState state;
  const auto cause = try_row(transaction, [&] {
    state = transaction.get<RunState>("show_run", {run});
    if (state.revision > 0 && !state.verdict) throw std::runtime_error("it has no grade");
  });
  return cause ? load_damaged_run(transaction, run, *cause) : state;
}

std::vector<std::int64_t> incidents_of_run(Transaction& transaction, const std::string& run) {
  return transaction.get<std::vector<std::int64_t>>("incident_ids_of_run", {run});
}

RunActivity load_activity(Transaction& transaction, const std::string& run) {
  RunActivity activity;
  const auto cause = try_row(transaction, [&] {
    activity = transaction.get<RunActivity>("run_activity", {run});
    require_intact(transaction.get<RunHeading>("run_heading", {run}), activity.plan);
  });
  if (cause) return salvaged_activity(transaction, run);
  mark_expired(activity.plan.policy, activity.lasted_to);
  return activity;
}

std::vector<OpenLeak> leaks_so_far(Transaction& transaction, const std::string& run) {
  const auto activity = load_activity(transaction, run);
  const auto& plan = activity.plan;
  std::vector<OpenLeak> leaks;
  for (const auto& leak : leaks_of(plan, decide(plan, activity.report, activity.hits, {})))
    leaks.push_back(
        {leak.first_check(), leak.cause.seen + " " + leak.cause.summary, leak.cause.fix});
  return leaks;
}

std::map<std::string, std::string> ids_by_number(const Plan& plan) {
  std::map<std::string, std::string> ids;
  for (const auto& check : plan.checks) ids[std::to_string(check.number)] = check.id;
  return ids;
}

}  // namespace canary
