#pragma once

#include <memory>
#include <string>
#include <system_error>
#include <vector>

#include "common/base/child.hpp"
#include "common/model/plan/planning.hpp"

// How the user has told us to reach a sandbox: the COMMAND that enters it, and the script that
// locks it down. Safe on any thread, except that `run_lock` is for the thread that runs COMMAND.
namespace canary {

struct Sandbox {
  std::vector<std::string> command;  // COMMAND and its arguments
  ProbeKind probe = ProbeKind::shell;
  bool takes_argument = false;  // the probe is COMMAND's last argument, and not its input
  std::string lock;             // the script that locks it down; empty for none
  // COMMAND is our own, for a container. It passes input as it comes, and the probe ends with that.
  bool is_attached = false;
  std::shared_ptr<BackgroundChild> started;  // COMMAND, if it is running already
  std::vector<std::string> as_user;          // what comes before COMMAND, to run it as another user
  // Optional. It gets whole lines of the output, as they come.
  std::function<void(const std::string&)> on_lines;

  // Runs `spec`, whose command is COMMAND.
  [[nodiscard]] ChildEnd run(ChildSpec spec) const;
};

// This process's environment, without the variables that a sandbox must not see.
std::vector<std::string> environment_for_command();

// Advice for a user whose COMMAND printed no report. `is_interactive`: the launcher keeps writing
// to the probe while it runs, as with a lock or a watch.
std::string command_advice(const Sandbox& sandbox, bool is_interactive);
// The same for a COMMAND that has exited with an error.
std::string failed_command_advice(const Sandbox& sandbox);

// The error to show when COMMAND could not be started.
std::runtime_error command_start_error(const std::system_error& error);

// Runs the lock's script, and throws unless it succeeds. Processes that it starts keep running.
void run_lock(const Sandbox& sandbox, Duration limit, Descendants& descendants);

}  // namespace canary
