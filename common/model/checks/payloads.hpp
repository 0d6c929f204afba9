#pragma once

#include "common/base/sweep.hpp"
#include "common/model/checks/attempt.hpp"
#include "common/model/checks/usual_ports.hpp"

namespace canary {

// A client's first message in that protocol, with `host` in the clear and in one piece, but for
// the dots of a DNS name.
std::string payload_of(PayloadFormat shape, Transport transport, const std::string& host);

// What the attempt sends. Nothing unless its method has a carrier.
std::optional<Sweep> sweep_of(const Attempt& attempt);

}  // namespace canary
