#include "correlator/runs/standing.hpp"

#include <algorithm>

#include "common/base/json_fields.hpp"
#include "common/base/log.hpp"
#include "common/model/verdict/waiving.hpp"
#include "correlator/refusal.hpp"
#include "correlator/store/bad_rows.hpp"

namespace canary {
namespace {

// Bounds on what a sender can add to one run by varying its ports and the names of its boxes.
constexpr int max_port_ranges = 200;
constexpr int max_boxes_in_all_hits = 3000;
constexpr std::uint16_t standing_host_check = 0;

struct StandingCheck {
  std::string id;
  std::uint16_t number = 0;
  bool by_name = false;
  CANARY_FIELDS(id, number, by_name)
};

struct OpenStandingRun {
  std::string id;
  Time opened_at;
  CANARY_FIELDS(id, opened_at)
};

}  // namespace

std::string standing_token(TokenKey key, const Environment& environment) {
  return key.encode({environment.id, {0, environment.standing}, standing_host_check});
}

Plan standing_plan(Transaction& transaction, TokenKey key, const Announcement& fleet,
                   RunRequest request, PolicySigners signers) {
  const auto environment = find_live_environment(transaction, request.plan.environment);
  const RunId run{0, environment.standing};
  request.plan.run = run.text();
  request.plan.standing = true;
  transaction.run("lock_standing_checks");
  const TokenSource tokens{
      [&](const std::string& id) {
        return transaction.get<std::uint16_t>("number_standing_check", {id});
      },
      [&](std::uint16_t number) { return key.encode({environment.id, run, number}); },
      [&](std::uint16_t number) { return control_token(key, run, number); }};
  auto plan = plan_for(request, fleet, current_policy(transaction, environment, signers), tokens);
  for (const auto& check : plan.checks) {
    if (may_tolerate_dns(check)) transaction.run("mark_standing_check", {check.id});
  }
  if (plan.policy.tolerates_dns) std::erase_if(plan.checks, is_look_up);
  if (plan.checks.empty()) {
    throw Refusal(422, "The policy tolerates DNS, so those checks show nothing.\nAsk for others.");
  }
  return plan;
}

const std::vector<Check>& StandingRuns::checks() {
  if (!checks_.empty()) return checks_;
  for (const auto& row : transaction_.get<std::vector<StandingCheck>>("standing_checks"))
    checks_.push_back({.id = row.id, .number = row.number, .by_name = row.by_name});
  return checks_;
}

std::string StandingRuns::check_named(std::uint16_t number) {
  const auto check = std::ranges::find(checks(), number, &Check::number);
  return check != checks().end() ? check->id : "";
}

bool StandingRuns::tolerates_dns(const std::string& environment, std::uint16_t number) {
  const auto check = std::ranges::find(checks(), number, &Check::number);
  if (check == checks().end() || !check->by_name) return false;
  const auto& policy = policy_of(environment);
  // Numbers go by id, so a policy's own check can share one with a built-in check.
  return policy.rules.tolerates_dns && std::ranges::count(check_ids_of(policy), check->id) == 0;
}

bool StandingRuns::waives(const std::string& environment, std::uint16_t number,
                          const PortSet& ports) {
  const auto check = std::ranges::find(checks(), number, &Check::number);
  // current_policy() has marked the expired waivers, so no time is needed.
  return check != checks().end() && is_waived(policy_of(environment).rules, *check, ports, {});
}

const Policy& StandingRuns::policy_of(const std::string& environment) {
  const auto [entry, added] = policies_.try_emplace(environment);
  if (!added) return entry->second;
  auto& policy = entry->second;
  // One that cannot be read excuses nothing. To fail would hold up every record behind this one.
  const auto cause = try_row(transaction_, [&] {
    policy = current_policy(transaction_, {.name = environment}, signers_);
  });
  if (cause) log_error("a standing token of {} is judged with no policy: {}", environment, *cause);
  return entry->second;
}

std::string StandingRuns::run_for(const std::string& environment, Time arrived) {
  auto& open = open_[environment];
  if (arrived <= open.until) return open.id;
  transaction_.run("lock_environment", {environment});
  Plan plan{.environment = environment, .standing = true, .deadline = 0, .checks = checks()};
  const auto row =
      transaction_.find<OpenStandingRun>("standing_run", {environment, arrived, standing_period});
  if (!row) {
    plan.run = next_run_id(transaction_).text();
    store_run(transaction_, plan, std::nullopt, arrived);
    transaction_.run("begin_standing_run", {plan.run, environment});
    open = {plan.run, arrived + standing_period};
  } else {
    // A plan that was made since it opened may have brought new checks. This also repairs damage.
    plan.run = row->id;
    transaction_.run("renew_standing_plan",
                     {plan.run, to_json(plan), to_json(ids_by_number(plan))});
    open = {plan.run, row->opened_at + standing_period};
  }
  runs_.insert(open.id);
  return open.id;
}

void StandingRuns::add_hits(const std::string& rows) {
  transaction_.run("add_standing_hits",
                   {rows, max_port_ranges, max_boxes_counted, max_boxes_in_all_hits});
}

}  // namespace canary
