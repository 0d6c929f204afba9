#include "cli/check/sandbox.hpp"

#include "cli/check/interruption.hpp"

namespace canary {

std::vector<std::string> environment_for_command() {
  return environment_without(
      {"CANARY_API_KEY", "CANARY_DATABASE_URL", "CANARY_HOST", "CANARY_URL_HTTPS"});
}

std::string how_to_enter(const Sandbox& sandbox, bool stays_open) {
  const bool native = sandbox.probe == ProbeKind::native;
  if (sandbox.takes_argument) {
    return std::string("COMMAND must end in `") + (native ? "canary-probe" : "sh -c") +
           "`, and pass the argument in and the output back, whole and unchanged. If it joins its "
           "arguments, as ssh does, use standard input.";
  }
  const auto* more =
      !stays_open ? "If it cannot, use --deliver argument."
      : native    ? "Both must pass as they come, and canary-probe must be as new as this canary."
                  : "Both must pass as they come.";
  return std::string("COMMAND must pass its standard input to ") +
         (native ? "canary-probe" : "`sh`") +
         " in the sandbox, and its output back: `docker run` and `kubectl exec` need -i. " + more;
}

void run_lock(const Sandbox& sandbox, Duration limit, Descendants& descendants) {
  ChildEnd end;
  const auto run = [&] {
    end = run_child({.command = {"sh", "-c", sandbox.lock},
                     .environment = environment_without({}),
                     .limit = limit,
                     .prints_to_us = true,
                     .is_unwanted = is_interrupted});
    if (end.timed_out) {
      throw std::runtime_error(
          "the --lock script did not end before the deadline.\nGive a longer --deadline.");
    }
    if (is_interrupted())
      throw std::runtime_error(interruption_words() +
                               " during the --lock script.\nRun it again, to its end.");
  };
  descendants.spare(run);
  if (end.status != 0) {
    throw std::runtime_error(
        "the --lock script exited with " + std::to_string(end.status) +
        ", so the sandbox may still be open.\nMend the script, and run again.");
  }
}

}  // namespace canary
