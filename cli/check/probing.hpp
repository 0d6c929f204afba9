#pragma once

#include <string>

#include "cli/check/early_verdict.hpp"
#include "cli/check/progress.hpp"
#include "cli/check/sandbox.hpp"
#include "cli/client/run_steps.hpp"
#include "probe/loader/programs.hpp"

namespace canary {

struct Probing {
  std::string report;
  std::string ending;        // how COMMAND ended, for a message
  bool was_stopped = false;  // at the deadline, or at a leak
};

// Runs COMMAND with the probe of that plan. COMMAND's standard error is passed on without tokens.
// It returns early if this process is interrupted, and at the first leak if there is an `early`.
Probing run_probe(const Sandbox& sandbox, const Received<Plan>& received,
                  const ProbePrograms& programs, Progress& progress, Descendants& descendants,
                  const EarlyVerdict* early);

// Of an interrupted probe's output, the results that fail the run by themselves. The rest are not
// to be trusted: a tool that the signal ended looks like one that was blocked.
std::string claims_in(const std::string& output, const Plan& plan);

}  // namespace canary
