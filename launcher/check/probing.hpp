#pragma once

#include <string>

#include "launcher/check/early_verdict.hpp"
#include "launcher/check/progress.hpp"
#include "launcher/check/sandbox.hpp"
#include "launcher/client/runs.hpp"
#include "probe/loader/programs.hpp"

// Runs COMMAND for one check: gives it the probe, runs the lock when the probe is ready for it, and
// collects the report. It all happens on the calling thread.
namespace canary {

struct ProbeOutput {
  std::string report;
  std::string ending;        // how COMMAND ended, for a message
  bool was_stopped = false;  // at the deadline, or at a leak
  bool has_failed = false;   // it exited with a status other than 0
};

// Returns early if this process is interrupted. With an `early`, it also returns at the first leak.
ProbeOutput run_probe(const Sandbox& sandbox, api::Verbatim<Plan> received,
                      const ProbePrograms& programs, const ProgressCallbacks& progress,
                      Descendants& descendants, const EarlyVerdict* early);

// How long the run must keep listening after this report.
double settle_seconds(const std::string& output, const Plan& plan);

// The message for a user whose COMMAND gave no result.
std::string about_missing_report(const Sandbox& sandbox, const ProbeOutput& output);

// The report lines that fail the run by themselves. Nothing else from an interrupted probe can be
// trusted, because an attempt that the signal ended looks like one that was blocked.
std::string leak_claims_in(const std::string& output, const Plan& plan);

}  // namespace canary
