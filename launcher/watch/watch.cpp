#include "launcher/watch/watch.hpp"

#include <thread>

#include "common/model/watch/local_verdict.hpp"
#include "launcher/watch/watch_session.hpp"

namespace canary {
namespace {

// A workload runs on unwatched until this process exits, so these waits are short.
constexpr Duration wait_to_reach_server = 1s;
constexpr Duration wait_for_last_verdict = 3s;

struct EndLimits {
  Duration until_told{};
  Duration until_verdict{};
};

EndLimits limits_for(const Plan& watch, Ending ending, bool is_server_away) {
  const auto settle = from_seconds(watch.settle);
  const auto to_tell = is_server_away ? wait_to_reach_server / 4 : wait_to_reach_server * 2;
  switch (ending) {
    // The server may wait as long for a listener, and have many watches to judge.
    case Ending::launcher:
      return {patience_at_end(watch), settle + 2 * patience_at_end(watch) + 30s};
    case Ending::probe_lost: return {to_tell, settle + 2 * wait_for_last_verdict};
    case Ending::leak: return {wait_to_reach_server / 4, wait_to_reach_server};
    default: return {to_tell, wait_for_last_verdict};
  }
}

// What this machine knows of the watch's time.
WatchResult span_of(const Plan& watch, const KnownCoverage& known, const WatchOutcome& outcome,
                    Time opened_at) {
  if (known.status && known.status->lapsed) return known.status->watch;
  auto span = known.status ? known.status->watch
                           : WatchResult{.from = opened_at,
                                         .every = watch.every,
                                         .max_pause = watch.policy.max_pause};
  const auto wall_time_of = [](Duration time) { return wall_clock() - (boot_clock() - time); };
  span.to = wall_time_of(outcome.ended_at);
  span.ended_by = outcome.ending;
  span.uncovered_end.reset();
  span.pauses.clear();
  if (!outcome.cause.empty())
    span.pauses = {{wall_time_of(outcome.uncovered_since), span.to, outcome.cause}};
  return span;
}

// Null if the server gives none in time.
const api::Verbatim<RunState>* end_and_await_verdict(const Plan& plan, const WatchOutcome& outcome,
                                                     RoundRelay& relay, const EarlyVerdict& early) {
  const auto [until_told, until_verdict] = limits_for(plan, outcome.ending, relay.supply().is_late);
  // If the server does not take a leak for one, the watch still must not be PARTIAL.
  relay.end(outcome.ending == Ending::leak ? Ending::probe_lost : outcome.ending, outcome.ended_at);
  const auto since = boot_clock();
  while (early.get() == nullptr &&
         boot_clock() - since < (relay.has_ended() ? until_verdict : until_told)) {
    if (outcome.ending == Ending::launcher) relay.throw_if_refused();
    std::this_thread::sleep_for(20ms);
  }
  return early.get();
}

api::Verbatim<RunState> verbatim(const RunState& state) { return {state, {to_json(state)}}; }

api::Verbatim<RunState> watch_until_verdict(const Hosted& server, const Launch& launch,
                                            const Plan& plan, std::optional<Duration> length,
                                            const std::stop_source& stop) {
  const auto opened_at = wall_clock();
  const ControlSender controls(request_controls(server.client, plan.run));
  RoundRelay relay(server.client, plan, launch.sandbox.probe, server.installed_probes, stop);
  const EarlyVerdict early(server.client.clone(stop.get_token()), plan.run);
  CoverageMonitor monitor(server.client, plan.run, stop);
  const auto outcome = run_session(launch, plan, length, relay, monitor, early);
  launch.interruption.end_descendants();
  const auto* verdict = early.get();
  if (verdict == nullptr) {
    if (!outcome.cause.empty()) launch.progress.on_problem(outcome.cause + ".\n" + outcome.remedy);
    verdict = end_and_await_verdict(plan, outcome, relay, early);
  }

  // The server's verdict stands unless it is better than what this machine knows.
  const auto at_best = outcome.ending == Ending::leak       ? Grade::fail
                       : outcome.ending == Ending::launcher ? Grade::partial
                                                            : Grade::unresolved;
  if (verdict != nullptr && verdict->value.grade() >= at_best) return *verdict;
  const auto span = span_of(plan, monitor.latest(), outcome, opened_at);
  if (outcome.ending == Ending::leak) return verbatim(local_failure(plan, span, relay.leaks()));
  return verbatim(local_doubt(
      plan, span,
      outcome.cause.empty() ? "The server did not answer at the watch's end" : outcome.cause));
}

// Keeps the watch from staying open until its deadline.
void abandon_watch(Client& client, const std::string& run) {
  try {
    client.post(run_path(run) + "/end", to_json(api::EndWatchRequest{.probe_lost = true}),
                wait_for_last_verdict);
  } catch (const ApiError&) {
    return;  // the caller has a more useful error to show
  }
}

}  // namespace

api::Verbatim<RunState> run_watch(const Hosted& server, const Launch& launch,
                                  api::OpenRunRequest request, std::optional<Duration> length) {
  request.probe = name_of(launch.sandbox.probe);
  request.lock = !launch.sandbox.lock.empty();
  const auto plan = open_run(server.client, request).value;
  if (plan.unprobed) return await_verdict(server.client, plan.run);
  try {
    return watch_until_verdict(server, launch, plan, length, std::stop_source());
  } catch (const std::exception&) {
    abandon_watch(server.client, plan.run);
    launch.interruption.end_descendants();
    throw;
  }
}

}  // namespace canary
