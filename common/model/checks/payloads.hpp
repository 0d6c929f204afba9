#pragma once

#include <optional>
#include <string>

#include "common/base/sweep.hpp"
#include "common/model/checks/attempt.hpp"
#include "common/model/checks/usual_ports.hpp"

// The bytes that a sweep sends. Each looks like the protocol that is usual on its port, so that it
// passes a filter that reads payloads. Pure functions: safe on any thread.
namespace canary {

// A client's first message in that protocol. `host` is in it unencrypted and in one piece, except
// that DNS splits it at its dots.
std::string payload_of(PayloadFormat format, Transport transport, const std::string& host);

// Nothing unless the attempt is a sweep.
std::optional<Sweep> sweep_of(const Attempt& attempt);

}  // namespace canary
