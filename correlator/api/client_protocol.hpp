#pragma once

#include <string>
#include <string_view>

#include "common/net/http_server.hpp"

// Tells a client of another protocol to update. A request that names no protocol is served: it
// comes from a user's own program, a listener or the dashboard. Pure functions: safe on any thread.
namespace canary {

// The message for a client that speaks `protocol`, with its remedy.
std::string protocol_mismatch(std::string_view protocol);

// Whether a request to open a run comes from a `canary` that predates the protocol number. That one
// has a probe of its own, which tries too little of today's plans and could give a wrong PARTIAL.
bool is_from_unnumbered_canary(const HttpRequest& request);

}  // namespace canary
