#include "launcher/check/check.hpp"

#include "cli/commands/arguments.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output.hpp"
#include "cli/this_host.hpp"
#include "cli/verdict/publish.hpp"
#include "cli/verdict/status_line.hpp"
#include "common/base/settings_file.hpp"
#include "launcher/watch/watch.hpp"

namespace canary {
namespace {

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
    syntax.footer(std::string("Examples: canary check --env ci --container NAME\n"
                              "          canary check --env ci -- docker run --rm -i IMAGE sh\n") +
                  exit_statuses);
  }

  int run(const Context& context) const {
    Interruption interruption(print_problem);
    return publish_verdict({context.json, shown, options.environment, ""}, [&] {
      const auto sandbox = entry.sandbox(false);
      auto client = connect(context);
      auto request = options.request();
      request.fail_fast = fail_fast;
      StatusLine status;
      return entry.run({client, sandbox, probes_on_this_host(), interruption, status.callbacks()},
                       request, run_check);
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
      auto client = connect(context);
      auto request = options.request();
      request.every = to_seconds(interval);
      StatusLine status;
      return entry.run({client, sandbox, probes_on_this_host(), interruption, status.callbacks()},
                       request, [&](const Launch& launch, const api::OpenRunRequest& whole) {
                         return run_watch(launch, whole, limit);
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
