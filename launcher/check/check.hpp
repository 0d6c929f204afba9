#pragma once

#include "launcher/check/interruption.hpp"
#include "launcher/check/progress.hpp"
#include "launcher/check/sandbox.hpp"
#include "launcher/client/runs.hpp"
#include "probe/loader/programs.hpp"

// One whole check: open a run, send the controls, run the probe, submit its report, and wait for
// the verdict. If a step fails, the run is ended before the error is thrown. For the main thread.
namespace canary {

// What a check or a watch works with.
struct Launch {
  Client& client;
  Sandbox sandbox;
  ProbePrograms installed_probes;  // those on this machine; the server has the others
  Interruption& interruption;
  ProgressCallbacks progress;
};

// Returns a run that has a verdict. It throws rather than return a PARTIAL that does not rest on
// this probe's report.
api::Verbatim<RunState> run_check(const Launch& launch, api::OpenRunRequest request);

}  // namespace canary
