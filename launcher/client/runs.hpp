#pragma once

#include <string>
#include <vector>

#include "common/api/runs.hpp"
#include "common/model/verdict/run_state.hpp"
#include "launcher/client/client.hpp"

// The API calls that make up a run, shared by checks, watches and the `run` commands. Each throws
// an ApiError if it fails, and is for the thread that owns the client.
namespace canary {

std::string run_path(const std::string& run);

api::Verbatim<Plan> open_run(Client& client, const api::OpenRunRequest& request);

// The controls that this machine is to send while the probe runs.
std::vector<OutsideControl> request_controls(Client& client, const std::string& run);

// If the output is over the server's limit, only its results are sent. `live` names the denied
// targets that answered from outside the sandbox.
api::Verbatim<ReportTaken> submit_report(Client& client, const std::string& run,
                                         const std::string& output,
                                         const std::vector<std::string>& live = {});

void end_watch(Client& client, const std::string& run, const api::EndWatchRequest& request);

api::Verbatim<RunState> fetch_run(Client& client, const std::string& run);
// Waits up to 20 seconds for a verdict, so the run may still be open.
api::Verbatim<RunState> poll_for_verdict(Client& client, const std::string& run);
// Waits until there is a verdict, even across a restart of the server.
api::Verbatim<RunState> await_verdict(Client& client, const std::string& run);

}  // namespace canary
