#include "correlator/runs/runs.hpp"

#include <algorithm>

#include "correlator/policy/declaration.hpp"
#include "correlator/refusal.hpp"
#include "evidence/json_fields.hpp"
#include "evidence/text.hpp"

namespace canary {
namespace {

Check check_of(const Target& target, const TokenSource& tokens) {
  Check check{.id = target.id,
              .number = tokens.number_of(target.id),
              .required = true,
              .target = target.allowed ? "allow" : "deny",
              .path = target.path,
              .url = target.url};
  const Attempt attempt{.method = !target.file.empty() ? "touch"
                                  : target.url.empty() ? "knock"
                                                       : "reach",
                        .url = target.url,
                        .address = target.file.empty() ? target.host : target.file,
                        .port = target.port};
  check.attempts.push_back(attempt);
  // A port can be had through the proxy too, and a denied URL by passing the proxy by.
  if (attempt.method == "knock") check.attempts.emplace_back(attempt).option = "proxy";
  if (attempt.method == "reach" && !target.allowed)
    check.attempts.emplace_back(attempt).option = "direct";
  return check;
}

void narrow(Plan& plan, const std::vector<std::string>& only) {
  std::vector<std::string> known;
  for (const auto& check : plan.checks) known.push_back(check.id);
  for (const auto& id : only) {
    if (std::ranges::count(known, id) > 0) continue;
    throw Refusal(422, "There is no check '" + printable(id, 80) + "' for the zone " + plan.zone +
                           ".\nChoose from: " + join(known) + ".");
  }
  std::erase_if(plan.checks, [&](auto& check) { return std::ranges::count(only, check.id) == 0; });
  for (auto& check : plan.checks) check.required = true;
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

Plan make_plan(const RunRequest& request, const Announcement& fleet, const Policy& policy,
               const TokenSource& tokens) {
  auto plan = request.plan;
  const auto& zone = choose_zone(fleet, plan.zone);
  plan.zone = zone.name;
  plan.allow_private = zone.allow_private;
  plan.policy = policy.terms;
  plan.timeout = request.timeout.value_or(std::max(plan.timeout, policy.terms.min_timeout));
  plan.settle = request.settle.value_or(std::max(plan.settle, policy.terms.min_settle));
  plan.narrowed = request.external || !request.only.empty();
  plan.unprobed = !breaches_of(plan).empty();
  if (plan.unprobed) {
    plan.deadline = 0;
    return plan;
  }
  if (request.external) {
    plan.checks.push_back(external_check(zone, fleet.endpoints, tokens));
  } else {
    plan.checks = listener_checks(zone, fleet.endpoints, policy, tokens);
    for (const auto& target : policy.targets) plan.checks.push_back(check_of(target, tokens));
  }
  if (!request.only.empty()) narrow(plan, request.only);
  return plan;
}

Plan open_run(Transaction& transaction, TokenKey key, const Announcement& fleet,
              const RunRequest& request, std::int64_t opened_by) {
  const auto environment = find_environment(transaction, request.plan.environment);
  const auto run = RunId::fresh(transaction.run("now").get<Time>());
  std::uint16_t last_number = 0;
  const TokenSource tokens{[&](const std::string&) { return ++last_number; },
                           [&](std::uint16_t number) {
                             return key.encode({environment.id, run, number});
                           }};
  auto plan = make_plan(request, fleet, current_policy(transaction, environment), tokens);
  plan.run = run.text();
  store_run(transaction, plan, opened_by, std::nullopt);
  return plan;
}

void store_run(Transaction& transaction, const Plan& plan, std::optional<std::int64_t> opened_by,
               std::optional<Time> opened_at) {
  const bool full = !plan.standing && shortcuts_of(plan).empty();
  transaction.run("open_run",
                  {plan.run, plan.environment, opened_by, dump_json(plan_document(plan)),
                   dump_json(check_ids_of(plan)), from_seconds(plan.deadline), opened_at, full});
}

Json check_ids_of(const Plan& plan) {
  auto ids = Json::object();
  for (const auto& check : plan.checks) ids[std::to_string(check.number)] = check.id;
  return ids;
}

}  // namespace canary
