#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/api/incidents.hpp"
#include "common/api/runs.hpp"
#include "common/api/sightings.hpp"
#include "launcher/client/client.hpp"

// Reads the lists that the API returns in pages. `filters` is a sequence of query_parameter()s.
// Each function throws an ApiError if it fails, and is for the thread that owns the client.
namespace canary {

// The latest `limit` runs, as one page. It has a `next` if there are more.
api::RunPage list_runs(Client& client, const std::string& filters, long limit);

std::vector<api::Incident> list_incidents(Client& client, const std::string& filters);

// Calls `on_page` with each page, oldest first. With `follow` it waits for more, and never returns.
void read_sightings(Client& client, const std::string& filters, bool follow,
                    const std::function<void(const std::vector<api::Sighting>&)>& on_page);

}  // namespace canary
