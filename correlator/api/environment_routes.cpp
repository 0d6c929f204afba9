#include <nlohmann/json.hpp>

#include "common/base/crypto.hpp"
#include "correlator/api/call.hpp"
#include "correlator/runs/standing.hpp"

namespace canary {
namespace {

HttpResponse add(Call& call) {
  const auto name = name_member(call.body({"name"}));
  auto transaction = call.services.store.begin();
  const auto id = std::max(random_number(5), control_environment + 1);
  if (transaction.run("add_environment", {id, name, random_number(6)}).is_null()) {
    throw Refusal(409, "The environment '" + name +
                           "' exists already.\nUse it, or choose another name. `canary env list "
                           "--all` shows archived ones too.");
  }
  const auto added = transaction.run("list_environments", {name, true}).at(0);
  transaction.commit();
  return json_response(added, 201);
}

HttpResponse list(Call& call) {
  const bool all = call.flag_parameter("all");
  return json_response({{"environments", call.services.store.run("list_environments", {"", all})}});
}

HttpResponse fleet(Call& call) {
  auto transaction = call.services.store.begin();
  auto environments = transaction.run("list_environments", {"", false});
  const auto histories = transaction.run("environment_histories");
  for (auto& one : environments) one.update(histories.at(one.at("name").get<std::string>()));
  Json document{{"environments", environments}};
  document.update(transaction.run("fleet_incidents"));
  return json_response(document);
}

HttpResponse show(Call& call) {
  auto transaction = call.services.store.begin();
  const auto environment = find_environment(transaction, call.subject);
  return json_response(transaction.run("list_environments", {environment.name, true}).at(0));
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

template <bool archived>
HttpResponse set_archived(Call& call) {
  auto transaction = call.services.store.begin();
  const auto name = find_environment(transaction, call.subject).name;
  transaction.run("archive_environment", {name, archived});
  const auto shown = transaction.run("list_environments", {name, true}).at(0);
  transaction.commit();
  return json_response(shown);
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
          {"POST", "/v1/environments/*/archive", {}, set_archived<true>},
          {"POST", "/v1/environments/*/restore", {}, set_archived<false>}};
}

}  // namespace canary
