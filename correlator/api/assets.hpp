#pragma once

#include <optional>

#include "common/net/http_server.hpp"

// Serves the dashboard's files and the OpenAPI document. They hold no data, and so need no key.
// Safe on any thread.
namespace canary {

// Nothing if the request is for no such file.
std::optional<HttpResponse> asset_for(const HttpRequest& request);

}  // namespace canary
