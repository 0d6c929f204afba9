#pragma once

#include <optional>
#include <string>

#include "correlator/store/database.hpp"

namespace canary {

// Puts it into the outbox, unless one with that `key` was raised or its environment is archived.
// Returns whether it did.
bool raise_alert(Transaction& transaction, const std::optional<std::string>& key,
                 const std::string& type, const Json& data);

}  // namespace canary
