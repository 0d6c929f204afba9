#pragma once

#include "cli/serve/config.hpp"
#include "launcher/doctor/diagnosis.hpp"

// The parts of `canary doctor` that run on a server's own machine: its ports, certificates, disk,
// database and zones. They need no running server. For the main thread.
namespace canary {

Diagnoses diagnose_host(const Config& config);

}  // namespace canary
