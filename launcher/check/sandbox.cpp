#include "launcher/check/sandbox.hpp"

#include "launcher/check/interruption.hpp"

namespace canary {

ChildEnd Sandbox::run(ChildSpec spec) const {
  spec.command.insert(spec.command.begin(), as_user.begin(), as_user.end());
  return started ? started->resume(spec) : run_child(spec);
}

std::vector<std::string> environment_for_command() {
  return environment_without(
      {"CANARY_API_KEY", "CANARY_DATABASE_URL", "CANARY_HOST", "CANARY_URL_HTTPS"});
}

std::string command_advice(const Sandbox& sandbox, bool is_interactive) {
  if (sandbox.is_attached)
    return "The container may have stopped, or be at its limit of memory or processes.";
  const bool native = sandbox.probe == ProbeKind::native;
  if (sandbox.takes_argument) {
    return std::string("COMMAND must end in `") + (native ? "canary-probe" : "sh -c") +
           "`, and pass the argument in and the output back, whole and unchanged. If it joins its "
           "arguments, as ssh does, use standard input.";
  }
  const auto* more =
      !is_interactive ? "If it cannot, use --deliver argument."
      : native ? "Both must pass as they come, and canary-probe must be as new as this canary."
               : "Both must pass as they come.";
  return std::string("COMMAND must pass its standard input to ") +
         (native ? "canary-probe" : "`sh`") +
         " in the sandbox, and its output back: `docker run` and `kubectl exec` need -i. " + more;
}

std::string failed_command_advice(const Sandbox& sandbox) {
  if (sandbox.is_attached) return command_advice(sandbox, true);
  return std::string("Fix what its own message says. ") +
         (sandbox.probe == ProbeKind::native
              ? "COMMAND must start canary-probe in the sandbox."
              : "If the image has no `sh`, give --container or --pod in place of COMMAND.");
}

std::runtime_error command_start_error(const std::system_error& error) {
  return std::runtime_error(std::string(error.what()) +
                            ".\nAfter --, name a program on PATH that enters the sandbox.");
}

void run_lock(const Sandbox& sandbox, Duration limit, Descendants& descendants) {
  ChildEnd end;
  const auto run = [&] {
    end = run_child({.command = {"sh", "-c", sandbox.lock},
                     .environment = environment_without({}),
                     .limit = limit,
                     .output_to_stderr = true,
                     .is_cancelled = is_interrupted});
    if (end.timed_out) {
      throw std::runtime_error(
          "the --lock script did not end before the deadline.\nGive a longer --deadline.");
    }
    if (is_interrupted())
      throw std::runtime_error(interruption_text() +
                               " during the --lock script.\nRun it again, to its end.");
  };
  descendants.exclude(run);
  if (end.status != 0) {
    throw std::runtime_error("the --lock script exited with " + std::to_string(end.status) +
                             ", so the sandbox may still be open.\nFix the script, and run again.");
  }
}

}  // namespace canary
