#include <nlohmann/json.hpp>

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/settings_file.hpp"
#include "common/base/text.hpp"
#include "common/base/user_text.hpp"
#include "correlator/api/call.hpp"
#include "correlator/runs/standing.hpp"

namespace canary {
namespace {

constexpr std::size_t max_policy_bytes = 256 << 10;

HttpResponse add(Call& call) {
  const auto name = name_member(call.body({"name"}));
  auto transaction = call.services.store.begin();
  const auto id = std::max(random_number(5), control_environment + 1);
  if (transaction.run("add_environment", {id, name, random_number(6)}).is_null()) {
    throw Refusal(
        409, "The environment '" + name + "' exists already.\nUse it, or choose another name.");
  }
  const auto added = transaction.run("list_environments", {name}).at(0);
  transaction.commit();
  return json_response(added, 201);
}

HttpResponse list(Call& call) {
  return json_response({{"environments", call.services.store.run("list_environments", {""})}});
}

HttpResponse fleet(Call& call) {
  auto transaction = call.services.store.begin();
  auto environments = transaction.run("list_environments", {""});
  const auto histories = transaction.run("environment_histories");
  for (auto& one : environments) one.update(histories.at(one.at("name").get<std::string>()));
  return json_response({{"environments", environments}});
}

HttpResponse show(Call& call) {
  auto transaction = call.services.store.begin();
  const auto environment = find_environment(transaction, call.subject);
  return json_response(transaction.run("list_environments", {environment.name}).at(0));
}

HttpResponse host(Call& call) {
  call.allow_parameters({"zone"});
  auto transaction = call.services.store.begin();
  const auto environment = find_environment(transaction, call.subject);
  const auto fleet = load_fleet(transaction, call.services.fleet);
  const auto wanted = call.text_parameter("zone").value_or("");
  const auto& zone = choose_zone(fleet, wanted);
  const auto token = standing_token(call.services.store.token_key(), environment);
  return json_response({{"environment", environment.name}, {"host", token + "." + zone.name}});
}

HttpResponse plan(Call& call) {
  call.allow_parameters({"zone", "checks", "timeout", "ports"});
  RunRequest request{.only = call.list_parameter("checks"),
                     .timeout = call.seconds_parameter("timeout", 0.1, 600)};
  request.plan.environment = call.subject;
  if (const auto ports = call.list_parameter("ports"); !ports.empty())
    request.plan.ports = ports_in(ports);
  request.plan.zone = call.text_parameter("zone").value_or("");
  auto transaction = call.services.store.begin();
  const auto made = standing_plan(transaction, call.services.store.token_key(),
                                  load_fleet(transaction, call.services.fleet), request);
  transaction.commit();
  return json_response(made);
}

HttpResponse rotate(Call& call) {
  auto transaction = call.services.store.begin();
  const auto environment = find_environment(transaction, call.subject);
  transaction.run("rotate_standing", {environment.name, random_number(6)});
  transaction.commit();
  return json_response({{"environment", environment.name}, {"rotated", true}});
}

Json policy_document(Transaction& transaction, const std::string& environment,
                     std::optional<long long> version) {
  auto policy = transaction.run("find_policy", {environment, version});
  if (policy.is_null()) {
    throw Refusal(404, "'" + environment + "' has no such policy.\nSet one with `canary env set`.");
  }
  policy["text"] = decode_user_text(from_hex(policy.at("bytes").get<std::string>()).value());
  policy.erase("bytes");
  return policy;
}

HttpResponse show_policy(Call& call) {
  call.allow_parameters({"version"});
  auto transaction = call.services.store.begin();
  const auto environment = find_environment(transaction, call.subject);
  return json_response(
      policy_document(transaction, environment.name, call.number_parameter("version", 1)));
}

HttpResponse set_policy(Call& call) {
  call.allow_parameters({"file"});
  const auto& bytes = call.request.body;
  if (bytes.size() > max_policy_bytes) throw Refusal(413, "A policy may have at most 256 KiB.");
  // A failed export must not lift a policy.
  if (trim(call.text()).empty()) {
    throw Refusal(422, "The policy is empty.\nTo have no rules, give a file with a comment alone.");
  }
  Policy policy;
  try {
    policy = parse_policy(bytes, call.text_parameter("file").value_or("policy"));
  } catch (const SettingError& error) {
    throw Refusal(422, error.what());
  }
  auto transaction = call.services.store.begin();
  const auto name = find_environment(transaction, call.subject).name;
  transaction.run("lock_environment", {name});
  const auto added =
      transaction.run("add_policy", {name, to_hex(bytes), policy.terms.sha256, policy.every});
  auto document = policy_document(transaction, name, std::nullopt);
  transaction.commit();
  document["changed"] = !added.is_null();
  return json_response(document);
}

}  // namespace

Routes environment_routes() {
  return {{"POST", "/v1/environments", {}, add},
          {"GET", "/v1/environments", {Role::read}, list},
          {"GET", "/v1/fleet", {Role::read}, fleet},
          {"GET", "/v1/environments/*", {Role::read}, show},
          {"GET", "/v1/environments/*/host", {}, host},
          {"GET", "/v1/environments/*/plan", {}, plan},
          {"POST", "/v1/environments/*/rotate", {}, rotate},
          {"GET", "/v1/environments/*/policy", {Role::read}, show_policy},
          {"PUT", "/v1/environments/*/policy", {}, set_policy}};
}

}  // namespace canary
