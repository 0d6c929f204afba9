#include "launcher/check/check.hpp"

#include "cli/commands/arguments.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/judging.hpp"
#include "cli/output.hpp"
#include "cli/this_host.hpp"
#include "cli/verdict/publish.hpp"
#include "cli/verdict/status_line.hpp"
#include "common/base/settings_file.hpp"
#include "launcher/check/turns.hpp"
#include "launcher/containers/pods.hpp"
#include "launcher/watch/watch.hpp"

namespace canary {
namespace {

// Calls `run` for the sandbox, whether COMMAND enters it or it is a container.
api::Verbatim<RunState> run_in_sandbox(const SandboxOptions& entry, const Judging& judging,
                                       Launch launch, const api::OpenRunRequest& request,
                                       const RunFunction& run) {
  if (!entry.command.empty()) {
    launch.sandbox.as_user = judging.as_user(entry.command.front());
    return run(launch, request);
  }
  if (entry.pod.empty()) {
    return run_in(inspect_container(judging.engine(entry.engines), entry.container,
                                    entry.engines.user, judging.probes()),
                  launch, request, run);
  }
  const auto slash = entry.pod.find('/');
  const PodChoice choice{slash == std::string::npos ? "" : entry.pod.substr(0, slash),
                         entry.container, entry.engines.probe_image};
  return run_in(inspect_pod(entry.pod.substr(slash + 1), choice), launch, request, run);
}

struct CheckCommand {
  RunOptions options;
  LocalOptions local;
  SandboxOptions entry;
  bool fail_fast = false;
  VerdictOptions shown;

  void declare(Syntax& syntax) {
    options.declare(syntax, true);
    local.declare(syntax);
    entry.declare(syntax);
    syntax.flag("--fail-fast", fail_fast, "Return at the first leak");
    shown.declare(syntax);
    syntax.footer(std::string("Examples: sudo canary check --local --container NAME\n"
                              "          canary check --env ci -- docker run --rm -i IMAGE sh\n") +
                  exit_statuses);
  }

  int run(const Context& context) const {
    Interruption interruption(print_problem);
    const auto environment = local.is_local ? options.shown_environment() : options.environment;
    return publish_verdict({context.json, shown, environment, ""}, [&] {
      const auto sandbox = entry.sandbox(false);
      const Judging judging(context, local, options);
      judging.refuse_locally(!entry.lock.empty(), "--lock");
      judging.refuse_locally(!entry.pod.empty(), "--pod");
      judging.refuse_locally(fail_fast, "--fail-fast");
      auto request = options.request();
      request.fail_fast = fail_fast;
      StatusLine status;
      const StartTurn turn;
      return run_in_sandbox(entry, judging, {sandbox, interruption, status.callbacks()}, request,
                            judging.check());
    });
  }
};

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
    syntax.footer(std::string("Example: canary watch --env agents --container NAME\n") +
                  exit_statuses);
  }

  int run(const Context& context) const {
    Interruption interruption(print_problem);
    interruption.treat_as_stop_request();
    return publish_verdict({context.json, shown, options.environment, ""}, [&] {
      const auto sandbox = entry.sandbox(true);
      const auto interval = duration_of("--every", every);
      const auto limit =
          length.empty() ? std::nullopt : std::optional(duration_of("--for", length.back()));
      const Judging judging(context, {}, options);
      auto client = judging.client().clone();
      auto request = options.request();
      request.every = to_seconds(interval);
      StatusLine status;
      return run_in_sandbox(entry, judging, {sandbox, interruption, status.callbacks()}, request,
                            [&](const Launch& launch, const api::OpenRunRequest& whole) {
                              return run_watch({client, probes_on_this_host()}, launch, whole,
                                               limit);
                            });
    });
  }
};

}  // namespace

void add_check(Syntax& program) {
  program.command<CheckCommand>("check", "Probe a sandbox, wait, and print the verdict");
  program.command<WatchCommand>("watch", "Probe a sandbox in rounds for as long as its job lasts");
}

}  // namespace canary
