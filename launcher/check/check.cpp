#include "launcher/check/check.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "launcher/check/control_sender.hpp"
#include "launcher/check/loading.hpp"
#include "launcher/check/probing.hpp"
#include "launcher/check/target_replies.hpp"

namespace canary {
namespace {

// Controls need this long to cross the internet before the run's window ends.
constexpr double control_transit_seconds = 0.25;

// Ends the run at once, as UNRESOLVED or FAIL, so that it does not stay open until its deadline.
void abandon_run(Client& client, const std::string& run, const std::string& leak_claims = "") {
  const auto submit = [&] { submit_report(client, run, leak_claims); };
  try {
    // An interruption has its own time limit, within which the server may come back.
    if (is_interrupted()) return retry_during_outage(submit);
    submit();
  } catch (const ApiError&) {
    return;  // the deadline will end the run, and the caller has a more useful error to show
  }
}

// Returns what went wrong with COMMAND, for the user; empty if nothing did.
std::string probe_and_report(const Hosted& server, const Launch& launch,
                             const api::Verbatim<Plan>& received, ControlSender& controls,
                             const EarlyVerdict* early) {
  const auto& [sandbox, interruption, progress] = launch;
  auto& client = server.client;
  const auto& plan = received.value;
  const TargetReplies outside(plan);
  const auto programs = sandbox.probe == ProbeKind::shell
                            ? available_probes(server.installed_probes, client)
                            : ProbePrograms();
  auto output = run_probe(sandbox, received, programs, progress, interruption.descendants(), early);
  if (early != nullptr && early->get() != nullptr && early->get()->value.grade() == Grade::fail) {
    interruption.end_descendants();
    return "";
  }
  if (is_interrupted()) {
    abandon_run(client, plan.run, leak_claims_in(output.report, plan));
    return "";
  }
  const auto live = outside.add_to(output.report, plan.run);
  controls.await(
      from_seconds(std::max(control_transit_seconds - settle_seconds(output.report, plan), 0.0)));
  ReportTaken taken;
  try {
    retry_during_outage(
        [&] { taken = submit_report(client, plan.run, output.report, live).value; });
  } catch (const ApiError& error) {
    if (error.status != 409) throw;
    interruption.end_descendants();
    if (early != nullptr && await_verdict(client, plan.run).value.verdict->cut_short) return "";
    return output.ending + ". " + error.what();  // the report came too late to count
  }
  if (output.was_stopped) interruption.end_descendants();
  return taken.results != 0 ? "" : about_missing_report(sandbox, output);
}

}  // namespace

api::Verbatim<RunState> run_check(const Hosted& server, const Launch& launch,
                                  api::OpenRunRequest request) {
  const auto& [sandbox, interruption, progress] = launch;
  auto& client = server.client;
  interruption.defer(true);  // a run that has been opened must be ended
  request.probe = name_of(sandbox.probe);
  request.lock = !sandbox.lock.empty();
  const auto plan = open_run(client, request);
  const auto& run = plan.value.run;
  std::optional<ControlSender> controls;
  std::optional<EarlyVerdict> early;
  if (request.fail_fast) early.emplace(client.clone(), run);
  std::string problem;
  try {
    if (is_interrupted()) {
      abandon_run(client, run);
    } else if (!plan.value.unprobed) {
      controls.emplace(request_controls(client, run));
      problem = probe_and_report(server, launch, plan, *controls, early ? &*early : nullptr);
    }
  } catch (const std::system_error& error) {
    abandon_run(client, run);
    throw command_start_error(error);
  } catch (const std::runtime_error&) {
    abandon_run(client, run);
    interruption.end_descendants();
    throw;
  }
  // From here the run ends by itself, so an interrupted user waits only if the verdict is close.
  interruption.defer(from_seconds(plan.value.settle) <= Interruption::limit / 2);
  progress.on_status("Listening for late arrivals");
  auto state = await_verdict(client, run);
  if (is_interrupted()) problem = interruption_text() + ".\nRun the check again, to its end.";
  if (problem.empty()) return state;
  // Someone else may have submitted a report for the run, which says nothing about this sandbox.
  if (state.value.grade() == Grade::partial) throw std::runtime_error(problem);
  progress.on_problem(problem);
  return state;
}

}  // namespace canary
