#pragma once

#include <string>

#include "cli/commands/arguments.hpp"
#include "common/model/plan/outside_controls.hpp"
#include "common/model/plan/planning.hpp"
#include "common/model/verdict/run_state.hpp"

// The steps of a run, shared by `check` and the `run` commands.
namespace canary {

// One of the API's documents. `json` is passed on as it came, with whatever a later release adds.
template <typename Value>
struct Received {
  Value value;
  std::string json;  // one line
};

std::string run_path(const std::string& run);

// What only a launcher that stays with its run can ask for.
struct Manner {
  bool fail_fast = false;
  bool lock = false;
  std::optional<Duration> every;  // makes it a watch
};

Received<Plan> request_run(Client& client, const RunOptions& options, ProbeKind probe,
                           const Manner& manner = {});

// For this machine to send while the probe runs.
std::vector<OutsideControl> request_controls(Client& client, const std::string& run);

// Of output that is over the server's limit, only the results are sent. `live` names
// the denied targets that answered from outside.
Received<ReportTaken> submit_report(Client& client, const std::string& run,
                                    const std::string& output,
                                    const std::vector<std::string>& live = {});

Received<RunState> fetch_run(Client& client, const std::string& run);
// Returns once it has a verdict. Outlasts a restart of the server.
Received<RunState> await_verdict(Client& client, const std::string& run);

// Calls `take` with each page of the sightings that `query` chooses. With `follow` it never ends.
void read_sightings(Client& client, const std::string& query, bool follow,
                    const std::function<void(const Json&)>& take);

// One request of those that `await_verdict` makes. The run may still be open.
Received<RunState> poll_for_verdict(Client& client, const std::string& run);

}  // namespace canary
