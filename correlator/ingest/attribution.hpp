#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/evidence/token_key.hpp"
#include "correlator/coverage/stream.hpp"
#include "correlator/store/database.hpp"

namespace canary {

// One valid token in a record.
struct Credit {
  std::string environment;
  std::string run;
  std::string check;         // empty if the run is not in the database
  std::uint16_t number = 0;  // in the token
};

struct Attributed {
  const Record* record = nullptr;
  std::vector<Credit> credits;  // none: unattributed
};

struct Attribution {
  std::vector<Attributed> records;  // without those of controls
  bool any_valid_token = false;
};

// Finds the valid tokens in the arrivals and books them: marks controls as seen, adds hits to
// runs, and opens a run for a standing token. `own_sources` are the shipment's.
Attribution attribute(Transaction& transaction, TokenKey key, std::span<const Arrival> arrivals,
                      std::span<const std::string> own_sources);

}  // namespace canary
