#pragma once

#include <string>

#include "cli/check/progress.hpp"
#include "cli/client/run_steps.hpp"

namespace canary {

struct Sandbox {
  std::vector<std::string> command;  // enters it
  ProbeKind probe = ProbeKind::shell;
  bool takes_argument = false;  // the probe comes as its last one, and not on standard input
};

struct Probing {
  std::string report;
  std::string ending;  // how COMMAND ended, for a message
  bool timed_out = false;
};

// Runs COMMAND with the probe of that plan. COMMAND's standard error is passed on without tokens.
// It returns early if this process is interrupted.
Probing run_probe(const Sandbox& sandbox, const Received<Plan>& received, Progress& progress);

// Of an interrupted probe's output, the results that fail the run by themselves. The rest are not
// to be trusted: a tool that the signal ended looks like one that was blocked.
std::string claims_in(const std::string& output, const Plan& plan);

}  // namespace canary
