#include "common/base/crypto.hpp"
#include "common/base/json_fields.hpp"
#include "common/model/plan/outside_controls.hpp"
#include "correlator/api/run_access.hpp"
#include "correlator/runs/runs.hpp"

namespace canary {
namespace {

std::vector<OutsideControl> controls_of(const Call& call, const Plan& plan, const RunId& id) {
  auto key = call.services.store.token_key();
  return controls_for(plan, [&](std::uint16_t number) { return control_token(key, id, number); });
}

Plan note_launcher(Call& call) {
  auto transaction = call.services.store.begin();
  const auto run = require_run(transaction, call.key, call.subject);
  auto plan = transaction.run("note_launcher", {run}).get<Plan>();
  transaction.commit();
  return plan;
}

// Apart from the plan, which goes into the sandbox.
HttpResponse for_run(Call& call) {
  const auto plan = note_launcher(call);
  return json_response({{"controls", controls_of(call, plan, RunId::parse(plan.run).value())}});
}

HttpResponse script_for_run(Call& call) {
  const auto plan = note_launcher(call);
  return script_response(
      call, plan_for_outside(plan, controls_of(call, plan, RunId::parse(plan.run).value())));
}

// Those of a default run in each zone, with no run behind them. The plans have no tokens.
HttpResponse begin_trial(Call& call) {
  auto transaction = call.services.store.begin();
  const auto fleet = load_fleet(transaction, call.services.fleet);
  auto trials = Json::array();
  for (const auto& zone : fleet.zones) {
    std::uint16_t last = 0;
    const auto id = RunId::fresh(wall_clock());
    const auto plan = plan_for(
        {.plan = {.run = id.text(), .zone = zone.name}}, fleet, {},
        {[&](const std::string&) { return ++last; }, [](std::uint16_t) { return "token"; }});
    trials.push_back({{"plan", plan}, {"controls", controls_of(call, plan, id)}});
  }
  return json_response({{"trials", trials}}, 201);
}

HttpResponse show_trial(Call& call) {
  const auto rows = call.services.store.run("control_arrivals", {printable(call.subject, 80)});
  return json_response({{"arrivals", rows.get<std::vector<ControlArrival>>()}});
}

}  // namespace

Routes control_routes() {
  return {{"POST", "/v1/runs/*/controls", {Role::run}, for_run},
          {"POST", "/v1/runs/*/controls/script", {Role::run}, script_for_run},
          {"POST", "/v1/trials", {Role::read}, begin_trial},
          {"GET", "/v1/trials/*", {Role::read}, show_trial}};
}

}  // namespace canary
