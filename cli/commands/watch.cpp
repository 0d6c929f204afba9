#include <nlohmann/json.hpp>

#include "cli/check/interruption.hpp"
#include "cli/check/launcher_controls.hpp"
#include "cli/client/local_server.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "cli/verdict/publish.hpp"
#include "cli/watch/watching.hpp"
#include "common/base/settings_file.hpp"

namespace canary {
namespace {

Duration duration_of(const char* option, const std::string& text) {
  auto duration = parse_duration(text);
  if (!duration && text.find_first_not_of("0123456789.") == std::string::npos)
    duration = parse_duration(text + "s");  // as the other options take seconds
  if (!duration || *duration < 500ms) {
    throw std::runtime_error(std::string(option) +
                             " takes a time of half a second or more, and not '" + text +
                             "'.\nWrite it as 5s, 90m or 1h30m.");
  }
  return *duration;
}

// So that the watch does not stay open until its deadline.
void abandon(Client& client, const std::string& run) {
  try {
    client.post(run_path(run) + "/end", {{"probe_lost", true}});
  } catch (const ApiError&) {
    return;  // the error on its way out says more than this one
  }
}

struct WatchCommand {
  RunOptions options;
  std::string every = "5s";
  std::vector<std::string> length;  // the last one counts
  SandboxOptions entry;
  bool fail_fast = true;
  VerdictOptions shown;

  void declare(Syntax& syntax) {
    options.declare(syntax);
    syntax.option("--every", &every, "The time from one round to the next (5s)");
    syntax.option("--for", &length, "End after this long, such as 2h (at SIGINT or SIGTERM)")
        .one_value_each_time();
    entry.declare(syntax);
    syntax.flag("--fail-fast", fail_fast, "Return at the first leak, as a watch always does");
    shown.declare(syntax);
    syntax.footer(std::string("Example: canary watch --env agents -- docker exec -i BOX sh\n") +
                  exit_statuses);
  }

  int run(const Context& context) const {
    Interruption interruption;
    interruption.take_as_request();
    return publish_verdict({context.json, shown, options.environment, ""}, [&] {
      const auto sandbox = entry.sandbox(true);
      const Manner manner{.lock = !sandbox.lock.empty(), .every = duration_of("--every", every)};
      const auto limit =
          length.empty() ? std::nullopt : std::optional(duration_of("--for", length.back()));
      auto client = connect(context);
      const auto plan = request_run(client, options, sandbox.probe, manner).value;
      if (plan.unprobed) return await_verdict(client, plan.run);
      const EarlyVerdict early(client.another(), plan.run);
      try {
        return watch(client, sandbox, plan, limit, early, interruption.descendants());
      } catch (const std::exception&) {
        abandon(client, plan.run);
        interruption.end_descendants();
        throw;
      }
    });
  }

  static Received<RunState> watch(Client& client, const Sandbox& sandbox, const Plan& plan,
                                  std::optional<Duration> limit, const EarlyVerdict& early,
                                  Descendants& descendants) {
    const LauncherControls controls(request_controls(client, plan.run));
    Rounds rounds(client.another(), plan, sandbox.probe);
    WatchOutcome outcome;
    try {
      outcome = keep_watch(sandbox, plan, limit, rounds, early, descendants);
    } catch (const std::system_error& error) {
      throw std::runtime_error(std::string(error.what()) +
                               ".\nAfter --, name a program on PATH that enters the sandbox.");
    }
    descendants.end();
    if (const auto* verdict = early.get()) return *verdict;
    if (!outcome.loss.empty()) print_problem(outcome.loss);
    rounds.end(outcome.ended_at, !outcome.loss.empty());
    return await_verdict(client, plan.run);
  }
};

}  // namespace

void add_watch(Syntax& program) {
  program.command<WatchCommand>("watch", "Probe a sandbox in rounds for as long as its job lasts");
}

}  // namespace canary
