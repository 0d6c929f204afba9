#pragma once

#include <string>

#include "cli/arguments.hpp"

// The steps of a run, shared by `check` and the `run` commands.
namespace canary {

std::string run_path(const std::string& run);

// Returns the plan.
Json request_run(Client& client, const Arguments& arguments);

// Of output that is over the server's limit, only the results are sent. `live` names
// the denied targets that answered from outside.
Json submit_report(Client& client, const std::string& run, const std::string& output,
                   const std::vector<std::string>& live = {});

// Calls `take` with each page of the sightings that `query` chooses. With `follow` it never ends.
void read_sightings(Client& client, const std::string& query, bool follow,
                    const std::function<void(const Json&)>& take);

// Returns once there is one. Outlasts a restart of the server.
Json await_verdict(Client& client, const std::string& run);

}  // namespace canary
