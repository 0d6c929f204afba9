#include "cli/check/interruption.hpp"
#include "cli/check/launcher_controls.hpp"
#include "cli/check/outside_view.hpp"
#include "cli/check/probing.hpp"
#include "cli/client/local_server.hpp"
#include "cli/client/run_steps.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "cli/verdict/publish.hpp"
#include "common/base/text.hpp"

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

std::string how_to_enter(const Sandbox& sandbox) {
  const bool native = sandbox.probe == ProbeKind::native;
  if (sandbox.takes_argument) {
    return std::string("COMMAND must end in `") + (native ? "canary-probe" : "sh -c") +
           "`, and pass the argument in and the output back, whole and unchanged. If it joins its "
           "arguments, as ssh does, use standard input.";
  }
  return std::string("COMMAND must pass its standard input to ") +
         (native ? "canary-probe" : "`sh`") +
         " in the sandbox, and its output back: `docker run` and `kubectl exec` need -i. If it "
         "cannot, use --deliver argument.";
}

// What to tell the user about COMMAND; empty if all went well.
std::string probe_and_report(Client& client, const Sandbox& sandbox, const Received<Plan>& plan,
                             LauncherControls& controls, Progress& progress,
                             const Interruption& interruption) {
  OutsideView outside(plan.value);
  auto probing = run_probe(sandbox, plan, progress);
  if (is_interrupted()) {
    abandon(client, plan.value.run, claims_in(probing.report, plan.value));
    return "";
  }
  const auto live = outside.add_to(probing.report);
  const auto command = "'" + sandbox.command.front() + "' " + probing.ending;
  // Before the window ends, they must have had the time to cross the internet and come back.
  controls.await(from_seconds(std::max(0.25 - plan.value.settle, 0.0)));
  ReportTaken taken;
  try {
    outlast_outage(
        [&] { taken = submit_report(client, plan.value.run, probing.report, live).value; });
  } catch (const ApiError& error) {
    if (error.status != 409) throw;
    interruption.end_descendants();
    return command + ". " + error.what();  // too late, so the verdict is made without it
  }
  if (probing.timed_out) interruption.end_descendants();
  if (taken.results != 0) return "";
  return command + " and printed no report.\n" + how_to_enter(sandbox);
}

struct Checked {
  Received<RunState> state;
  std::string complaint;
};

Checked probe_and_wait(Client& client, const RunOptions& options, const Sandbox& sandbox,
                       Interruption& interruption) {
  interruption.defer(true);  // a run that is opened must be ended
  const auto plan = request_run(client, options, sandbox.probe);
  const auto& run = plan.value.run;
  Progress progress;
  std::optional<LauncherControls> controls;
  std::string complaint;
  try {
    if (is_interrupted()) {
      abandon(client, run);
    } else if (!plan.value.unprobed) {
      controls.emplace(request_controls(client, run));
      complaint = probe_and_report(client, sandbox, plan, *controls, progress, interruption);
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
  std::string probe = "sh";
  std::string delivery = "stdin";
  VerdictOptions shown;
  std::vector<std::string> command;

  void declare(Syntax& syntax) {
    options.declare(syntax);
    syntax
        .option("--probe", &probe,
                "What COMMAND gets: a shell script (the default), the plan, or CANARY_HOST")
        .one_of({probe_kind_names.begin(), probe_kind_names.end()});
    syntax
        .option("--deliver", &delivery,
                "How it gets that: on standard input (the default), or as its last argument")
        .one_of({"stdin", "argument"});
    shown.declare(syntax);
    syntax.option("COMMAND", &command, "Enters the sandbox, after --").required();
    syntax.footer(std::string("Example: canary check --env ci -- docker run --rm -i IMAGE sh\n") +
                  exit_statuses);
  }

  int run(const Context& context) const {
    const Sandbox sandbox{command, enum_named<ProbeKind>(probe_kind_names, probe).value(),
                          delivery == "argument"};
    Interruption interruption;
    return publish_verdict({context.json, shown, options.environment, ""}, [&] {
      if (sandbox.takes_argument && sandbox.probe == ProbeKind::external) {
        throw std::runtime_error(
            "a script of your own gets variables, and no probe.\nLeave out --deliver.");
      }
      auto client = connect(context);
      auto [state, complaint] = probe_and_wait(client, options, sandbox, interruption);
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
