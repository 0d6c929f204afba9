#pragma once

#include "common/model/checks/check.hpp"
#include "common/model/report/report.hpp"

// Which checks an overloaded listener may have missed. Under load it records a ClientHello and then
// hangs up, or closes idle connections. Pure functions: safe on any thread.
namespace canary {

// Whether the check's token travels only inside TLS, where such a listener would not see it.
bool needs_handshake(const Check& check);

// Whether the result is what a gateway reports when the listener hangs up on it. That looks like a
// block, but the gateway may have been forwarding the request.
bool shows_a_failing_gateway(const ProbeResult& result);

}  // namespace canary
