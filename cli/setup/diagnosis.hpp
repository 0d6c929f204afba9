#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/client/client.hpp"

namespace canary {

// One thing that `canary doctor` has looked at.
struct Diagnosis {
  enum class Status : std::uint8_t { ok, skipped, warning, failed };

  std::string check;
  Status status = Status::ok;
  std::string detail;
  std::string remedy;
};

using Diagnoses = std::vector<Diagnosis>;

// Round trips, nodes and clocks, as the correlator sees them.
Diagnoses examine_fleet(Client& client);

// What of a default run's controls arrives when they are sent from this machine.
Diagnoses examine_from_outside(Client& client);

Diagnosis examine_expiry(const std::string& whose, Time expiry);

}  // namespace canary
