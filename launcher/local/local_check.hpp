#pragma once

#include "launcher/check/check.hpp"

// One whole check with no server. It puts a listener at this machine's uplink, runs the probe,
// judges the run with the function that a server uses, and removes the listener. For the main
// thread.
namespace canary {

// What stands in for the server.
struct Unhosted {
  Policy policy;
  ProbePrograms probes;
};

api::Verbatim<RunState> run_local_check(const Unhosted& settings, const Launch& launch,
                                        const api::OpenRunRequest& request);

}  // namespace canary
