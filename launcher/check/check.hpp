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
  Sandbox sandbox;
  Interruption& interruption;
  ProgressCallbacks progress;
};

// The server that judges it.
struct Hosted {
  Client& client;
  ProbePrograms installed_probes;  // those on this machine; the server has the others
};

// Makes one run, a check or a watch, and returns it with its verdict.
using RunFunction = std::function<api::Verbatim<RunState>(const Launch&, api::OpenRunRequest)>;

// It throws rather than return a PARTIAL that does not rest on this probe's report.
api::Verbatim<RunState> run_check(const Hosted& server, const Launch& launch,
                                  api::OpenRunRequest request);

}  // namespace canary
