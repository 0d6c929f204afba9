#include "common/base/crypto.hpp"
#include "common/base/json_fields.hpp"
#include "common/base/text.hpp"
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
  auto plan = transaction.get<Plan>("note_launcher", {run});
  transaction.commit();
  return plan;
}

// They are not in the plan, because that goes into the sandbox.
HttpResponse issue_controls(Call& call) {
  const auto plan = note_launcher(call);
  return json_response(api::RunControls{controls_of(call, plan, RunId::parse(plan.run).value())});
}

HttpResponse issue_controls_script(Call& call) {
  const auto plan = note_launcher(call);
  return script_response(
      call, plan_for_outside(plan, controls_of(call, plan, RunId::parse(plan.run).value())));
}

// The controls of a default run in each zone, with no run behind them. The plans have no tokens.
HttpResponse begin_trial(Call& call) {
  auto transaction = call.services.store.begin();
  const auto fleet = load_fleet(transaction, call.services.fleet);
  api::TrialList list;
  for (const auto& zone : fleet.zones) {
    std::uint16_t last = 0;
    const auto id = RunId::fresh(wall_clock());
    const auto plan = plan_for(
        {.plan = {.run = id.text(), .zone = zone.name}}, fleet, {},
        {[&](const std::string&) { return ++last; }, [](std::uint16_t) { return "token"; }});
    list.trials.push_back({plan, controls_of(call, plan, id)});
  }
  return json_response(list, 201);
}

HttpResponse show_trial(Call& call) {
  return json_response(api::TrialArrivals{call.services.store.get<std::vector<ControlArrival>>(
      "control_arrivals", {printable(call.subject, 80)})});
}

}  // namespace

Routes control_routes() {
  return {{"POST", "/v1/runs/*/controls", {Role::run}, issue_controls},
          {"POST", "/v1/runs/*/controls/script", {Role::run}, issue_controls_script},
          {"POST", "/v1/trials", {Role::read}, begin_trial},
          {"GET", "/v1/trials/*", {Role::read}, show_trial}};
}

}  // namespace canary
