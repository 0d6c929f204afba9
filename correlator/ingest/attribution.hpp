#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/evidence/token_key.hpp"
#include "correlator/coverage/stream.hpp"
#include "correlator/runs/environments.hpp"
#include "correlator/store/database.hpp"

// Finds the valid tokens in arrived records, and stores what each means for its run or control. It
// runs on the transaction's thread.
namespace canary {

// One valid token in a record.
struct TokenMatch {
  std::string environment;
  std::string run;
  std::string check;         // empty if the run is not in the database
  std::uint16_t number = 0;  // in the token
  bool is_standing = false;
};

struct Attributed {
  const Record* record = nullptr;
  std::vector<TokenMatch> matches;  // none: unattributed
};

struct Attribution {
  std::vector<Attributed> records;  // without those of controls
  bool any_valid_token = false;
};

// Marks controls as seen, adds hits to runs, and opens a run for a standing token. The arrivals are
// those of `shipment`.
Attribution attribute(Transaction& transaction, TokenKey key, std::span<const Arrival> arrivals,
                      const Shipment& shipment, PolicySigners signers);

}  // namespace canary
