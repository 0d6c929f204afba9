#include "cli/check/interruption.hpp"
#include "cli/check/launcher_controls.hpp"
#include "cli/check/loading.hpp"
#include "cli/check/outside_view.hpp"
#include "cli/check/probing.hpp"
#include "cli/client/local_server.hpp"
#include "cli/client/run_steps.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "cli/verdict/publish.hpp"
#include "common/base/text.hpp"
#include "common/evidence/token.hpp"
#include "common/model/report/report.hpp"

namespace canary {
namespace {

// Ends the run now, as UNRESOLVED or FAIL, so that it does not stay open until its deadline.
void abandon(Client& client, const std::string& run, const std::string& claims = "") {
  const auto submit = [&] { submit_report(client, run, claims); };
  try {
    // An interruption has a limit of its own, within which the server may come back.
    if (is_interrupted()) return outlast_outage(submit);
    submit();
  } catch (const ApiError&) {
    return;  // the deadline will end it, and the error on its way out says more than this one
  }
}

// In seconds.
double settling_after(const std::string& output, const Plan& plan) {
  const auto parsed = parse_report(output, plan.run);
  const auto* report = std::get_if<Report>(&parsed);
  const bool skips = plan.may_skip_settling && report != nullptr &&
                     nothing_is_in_flight(*report, plan.checks.size());
  return skips ? 0 : plan.settle;
}

// What to tell the user about COMMAND; empty if all went well.
std::string probe_and_report(Client& client, const Sandbox& sandbox, const Received<Plan>& plan,
                             LauncherControls& controls, Progress& progress,
                             Interruption& interruption, const EarlyVerdict* early) {
  OutsideView outside(plan.value);
  const auto programs =
      sandbox.probe == ProbeKind::shell ? available_probes(client) : ProbePrograms();
  auto probing = run_probe(sandbox, plan, programs, progress, interruption.descendants(), early);
  if (early != nullptr && early->get() != nullptr && early->get()->value.grade() == Grade::fail) {
    interruption.end_descendants();
    return "";
  }
  if (is_interrupted()) {
    abandon(client, plan.value.run, claims_in(probing.report, plan.value));
    return "";
  }
  const auto live = outside.add_to(probing.report, plan.value.run);
  const auto command = "'" + sandbox.command.front() + "' " + probing.ending;
  // Before the window ends, they must have had the time to cross the internet and come back.
  controls.await(from_seconds(std::max(0.25 - settling_after(probing.report, plan.value), 0.0)));
  ReportTaken taken;
  try {
    outlast_outage(
        [&] { taken = submit_report(client, plan.value.run, probing.report, live).value; });
  } catch (const ApiError& error) {
    if (error.status != 409) throw;
    interruption.end_descendants();
    if (early != nullptr && await_verdict(client, plan.value.run).value.verdict->cut_short)
      return "";
    return command + ". " + error.what();  // too late, so the verdict is made without it
  }
  if (probing.was_stopped) interruption.end_descendants();
  if (taken.results != 0) return "";
  // Docker prints some of its errors on standard output.
  const auto output = trim(probing.report);
  const auto last = printable(scrub_tokens(output.substr(output.rfind('\n') + 1)), 300);
  return command + " and printed no report." +
         (last.empty() || last.starts_with("#canary") ? "" : " Its last line was: " + last) + "\n" +
         how_to_enter(sandbox, !sandbox.lock.empty());
}

struct Checked {
  Received<RunState> state;
  std::string complaint;
};

Checked probe_and_wait(Client& client, const RunOptions& options, const Sandbox& sandbox,
                       bool fail_fast, Interruption& interruption) {
  interruption.defer(true);  // a run that is opened must be ended
  const auto plan = request_run(client, options, sandbox.probe,
                                {.fail_fast = fail_fast, .lock = !sandbox.lock.empty()});
  const auto& run = plan.value.run;
  Progress progress;
  std::optional<LauncherControls> controls;
  std::optional<EarlyVerdict> early;
  if (fail_fast) early.emplace(client.another(), run);
  std::string complaint;
  try {
    if (is_interrupted()) {
      abandon(client, run);
    } else if (!plan.value.unprobed) {
      controls.emplace(request_controls(client, run));
      complaint = probe_and_report(client, sandbox, plan, *controls, progress, interruption,
                                   early ? &*early : nullptr);
    }
  } catch (const std::system_error& error) {
    abandon(client, run);
    throw std::runtime_error(std::string(error.what()) +
                             ".\nAfter --, name a program on PATH that enters the sandbox.");
  } catch (const std::runtime_error&) {
    abandon(client, run);
    interruption.end_descendants();
    throw;
  }
  // The run now ends by itself. An interrupted user waits only for a verdict that is near.
  interruption.defer(from_seconds(plan.value.settle) <= Interruption::limit / 2);
  progress.show("Listening for late arrivals");
  auto state = await_verdict(client, run);
  if (is_interrupted()) complaint = interruption_words() + ".\nRun the check again, to its end.";
  return {std::move(state), complaint};
}

struct CheckCommand {
  RunOptions options;
  SandboxOptions entry;
  bool fail_fast = false;
  VerdictOptions shown;

  void declare(Syntax& syntax) {
    options.declare(syntax);
    entry.declare(syntax);
    syntax.flag("--fail-fast", fail_fast, "Return at the first leak");
    shown.declare(syntax);
    syntax.footer(std::string("Example: canary check --env ci -- docker run --rm -i IMAGE sh\n") +
                  exit_statuses);
  }

  int run(const Context& context) const {
    Interruption interruption;
    return publish_verdict({context.json, shown, options.environment, ""}, [&] {
      const auto sandbox = entry.sandbox(false);
      auto client = connect(context);
      auto [state, complaint] = probe_and_wait(client, options, sandbox, fail_fast, interruption);
      if (complaint.empty()) return state;
      // A verdict that does not rest on this probe's report must not clear it.
      if (state.value.grade() == Grade::partial) throw std::runtime_error(complaint);
      print_problem(complaint);
      return state;
    });
  }
};

}  // namespace

void add_check(Syntax& program) {
  program.command<CheckCommand>("check", "Probe a sandbox, wait, and print the verdict");
}

}  // namespace canary
