#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/base/child.hpp"
#include "common/model/plan/planning.hpp"

namespace canary {

struct Sandbox {
  std::vector<std::string> command;  // enters it
  ProbeKind probe = ProbeKind::shell;
  bool takes_argument = false;  // the probe comes as its last one, and not on standard input
  std::string lock;             // the script that locks it down; empty for none
};

// Ours, less what is not for a sandbox to see.
std::vector<std::string> environment_for_command();

// What to tell a user whose COMMAND printed nothing.
std::string how_to_enter(const Sandbox& sandbox, bool stays_open);

// Runs the lock's script, and throws unless it succeeds. What it leaves running stays.
void run_lock(const Sandbox& sandbox, Duration limit, Descendants& descendants);

}  // namespace canary
