#include "correlator/runs/runs.hpp"

#include <algorithm>

#include "common/base/crypto.hpp"
#include "common/base/json_fields.hpp"
#include "common/base/text.hpp"
#include "common/model/explain/problems.hpp"
#include "common/model/explain/reasons.hpp"
#include "common/model/plan/declaration.hpp"
#include "common/model/plan/outside_controls.hpp"
#include "correlator/refusal.hpp"

namespace canary {
namespace {

struct LastRun {
  Time now;
  std::string id;  // empty if there is no run

  void fields(JsonFields& json) {
    json.required("now", now);
    json.required("id", id);
  }
};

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
              const RunRequest& request, std::int64_t opened_by) {
  const auto environment = find_live_environment(transaction, request.plan.environment);
  auto run = next_run_id(transaction);
  if (request.plan.is_watch()) run = run.of_round(0);
  std::uint16_t last_number = 0;
  const TokenSource tokens{
      [&](const std::string&) { return ++last_number; },
      [&](std::uint16_t number) { return key.encode({environment.id, run, number}); },
      [&](std::uint16_t number) { return control_token(key, run, number); }};
  auto plan = plan_for(request, fleet, current_policy(transaction, environment), tokens);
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
  return transaction.get<RunState>("show_run", {run});
}

std::vector<std::int64_t> incidents_of_run(Transaction& transaction, const std::string& run) {
  return transaction.get<std::vector<std::int64_t>>("incident_ids_of_run", {run});
}

RunActivity load_activity(Transaction& transaction, const std::string& run) {
  auto activity = transaction.get<RunActivity>("run_activity", {run});
  mark_expired(activity.plan.policy, activity.lasted_to);
  return activity;
}

std::vector<OpenLeak> leaks_so_far(Transaction& transaction, const std::string& run) {
  const auto activity = load_activity(transaction, run);
  const auto& plan = activity.plan;
  std::vector<OpenLeak> leaks;
  for (const auto& leak : leaks_of(plan, decide(plan, activity.report, activity.hits, {})))
    leaks.push_back({leak.check, leak.reason, leak.fix});
  return leaks;
}

std::map<std::string, std::string> ids_by_number(const Plan& plan) {
  std::map<std::string, std::string> ids;
  for (const auto& check : plan.checks) ids[std::to_string(check.number)] = check.id;
  return ids;
}

}  // namespace canary
