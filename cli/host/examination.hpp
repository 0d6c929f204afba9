#pragma once

#include "cli/serve/config.hpp"
#include "cli/setup/diagnosis.hpp"

namespace canary {

// The parent's NS records and glue, found through the resolver that controls use.
Diagnosis examine_delegation(const Zone& zone, const ControlRoute& route);
// Ports, certificates, disk and the database's settings, which need no running server.
Diagnoses examine_host(const Config& config);

}  // namespace canary
