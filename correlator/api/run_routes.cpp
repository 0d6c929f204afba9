#include <nlohmann/json.hpp>

#include "common/base/text.hpp"
#include "common/evidence/token.hpp"
#include "common/model/report/report.hpp"
#include "common/model/report/report.hpp"
#include "correlator/api/run_access.hpp"
#include "correlator/runs/runs.hpp"

namespace canary {
namespace {

constexpr std::size_t max_labels = 32;
constexpr std::size_t max_label_bytes = 256;
constexpr double longest_wait_seconds = 300;

std::vector<std::string> checks_member(const Json& body) {
  const auto checks = body.value("checks", Json());
  if (checks.is_null()) return {};
  if (!checks.is_array() || checks.empty() ||
      !std::all_of(checks.begin(), checks.end(), [](auto& id) { return id.is_string(); })) {
    throw Refusal(422, "'checks' must list the ids of one or more checks, such as [\"dns\"].");
  }
  return checks;
}

std::map<std::string, std::string> labels_member(const Json& body) {
  const auto given = body.value("labels", Json());
  if (!given.is_null() && (!given.is_object() || given.size() > max_labels)) {
    throw Refusal(422, "'labels' must be an object of at most 32 strings.");
  }
  std::map<std::string, std::string> labels;
  for (const auto& [name, value] : given.items()) {
    const auto text = value.is_string() ? value.get<std::string>() : dump_json(value);
    const auto both = name + text;
    if (name.empty() || value.is_structured() || both.size() > max_label_bytes ||
        !find_token(both).empty() ||
        std::ranges::any_of(both, [](unsigned char byte) { return byte < ' ' || byte == 127; })) {
      throw Refusal(422,
                    "The label '" + printable(name, 80) +
                        "' must have a name, and at most 256 bytes of plain text with no token.");
    }
    labels[name] = text;
  }
  return labels;
}

std::string declared_member(const Json& body, const char* key) {
  auto name = to_lower(trim(text_member(body, key)));
  if (!name.empty() && (name != printable(name, 100) || !find_token(name).empty())) {
    throw Refusal(422, std::string("'") + key + "' must be at most 100 characters of plain ASCII.");
  }
  return name;
}

RunRequest run_request(const Json& body) {
  RunRequest request{.only = checks_member(body),
                     .timeout = seconds_member(body, "timeout", 0.1, 600),
                     .settle = seconds_member(body, "settle", 0, 600)};
  auto& plan = request.plan;
  plan.environment = text_member(body, "environment");
  if (plan.environment.empty()) throw Refusal(422, "'environment' must name an environment.");
  plan.zone = text_member(body, "zone");
  plan.runtime = declared_member(body, "runtime");
  plan.network_mode = declared_member(body, "network_mode");
  plan.labels = labels_member(body);
  plan.ports = ports_in(body.value("ports", Json()));
  plan.deadline = seconds_member(body, "deadline", 0.1, 86400).value_or(plan.deadline);
  plan.every = seconds_member(body, "every", 0.5, 86400).value_or(0);
  plan.fail_fast = flag_member(body, "fail_fast");
  request.lock = flag_member(body, "lock");
  const auto probe = enum_named<ProbeKind>(text_member(body, "probe", "sh"));
  if (!probe) throw Refusal(422, "'probe' must be sh, native or external.");
  request.probe = *probe;
  return request;
}

HttpResponse open(Call& call) {
  const auto request = run_request(
      call.body({"environment", "zone", "checks", "timeout", "settle", "deadline", "labels",
                 "runtime", "network_mode", "probe", "ports", "every", "fail_fast", "lock"}));
  if (call.key.role == Role::run && request.plan.environment != call.key.environment) {
    throw Refusal(403, "This key opens runs in '" + call.key.environment + "' alone.");
  }
  auto& services = call.services;
  services.controls.send_round(Controls::least_spacing);  // the one that comes before the window
  auto transaction = services.store.begin();
  const auto plan = open_run(transaction, services.store.token_key(),
                             load_fleet(transaction, services.fleet), request, call.key.id);
  transaction.commit();
  services.controls.hurry();
  services.port_controls.add(plan);
  if (plan.unprobed) services.judge.wake();
  return json_response(plan, 201);
}

Json stored_plan(Call& call) {
  auto transaction = call.services.store.begin();
  const auto run = require_run(transaction, call.key, call.subject);
  return transaction.run("run_plan", {run});
}

HttpResponse plan(Call& call) { return json_response(stored_plan(call)); }

HttpResponse script(Call& call) { return script_response(call, stored_plan(call).get<Plan>()); }

HttpResponse report(Call& call) {
  call.allow_parameters({"live"});
  auto transaction = call.services.store.begin();
  const auto run = require_run(transaction, call.key, call.subject);
  if (transaction.run("is_watch", {run}) == true)
    throw Refusal(409, "The run is a watch.\nSubmit the report of each round, and then end it.");
  const auto ids = transaction.run("run_check_ids", {run});
  auto results = submitted_report(call, run, {ids.begin(), ids.end()});
  // It has failed unprobed, and a script that goes on to report has done nothing wrong.
  if (ids.empty()) return json_response(ReportTaken{run, 0});

  const bool is_over = nothing_is_in_flight(results, ids.size());
  if (transaction.run("take_report", {run, dump_json(results), is_over}).is_null()) {
    const auto stored = transaction.run("stored_report", {run});
    if (stored.is_null() && transaction.run("is_cancelled", {run}) == true)
      throw Refusal(409, "The run was cancelled.\nOpen a new run to probe again.");
    if (stored.is_null()) {
      throw Refusal(409,
                    "The run's deadline has passed.\nOpen a new run, with a longer --deadline.");
    }
    auto before = stored.get<Report>();
    for (auto* one : {&before, &results}) {
      for (auto& [id, result] : *one) {
        result.live = false;  // these two are no part of what the probe said
        result.outside.reset();
      }
    }
    if (before != results) {
      throw Refusal(409, "The run has a different report already.\nOpen a new run to probe again.");
    }
  }
  transaction.commit();
  if (!is_over) call.services.controls.hurry();
  call.services.judge.wake();
  return json_response(ReportTaken{run, results.size()});
}

HttpResponse show(Call& call) {
  call.allow_parameters({"wait"});
  const auto seconds = call.seconds_parameter("wait", 0, 86400).value_or(0);
  auto transaction = call.services.store.begin();
  call.subject = require_run(transaction, call.key, call.subject);
  const auto document = shown_run(transaction, call.key, call.subject);
  if (document.at("verdict").is_null() && seconds > 0) {
    call.wait_for_verdict = from_seconds(std::min(seconds, longest_wait_seconds));
  }
  return json_response(document);
}

HttpResponse cancel(Call& call) {
  auto transaction = call.services.store.begin();
  const auto run = require_run(transaction, call.key, call.subject);
  if (transaction.run("cancel_run", {run, call.key.name}) == false) {
    throw Refusal(409, "The run has ended, so it cannot be cancelled.\n`canary run verdict " + run +
                           "` shows how.");
  }
  transaction.commit();
  call.services.judge.wake();
  return json_response({{"run", run}});
}

}  // namespace

Routes run_routes() {
  return {{"POST", "/v1/runs", {Role::run}, open},
          {"GET", "/v1/runs/*", {Role::run, Role::read}, show},
          {"GET", "/v1/runs/*/plan", {Role::run}, plan},
          {"GET", "/v1/runs/*/script", {Role::run}, script},
          {"POST", "/v1/runs/*/report", {Role::run}, report},
          {"POST", "/v1/runs/*/cancel", {Role::run}, cancel}};
}

}  // namespace canary
