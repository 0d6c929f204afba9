#pragma once

#include "common/base/json.hpp"
#include "dns-authority/zone.hpp"

namespace canary {

// What the parent zone must hold: NS records, and the addresses of name servers inside the zone.
// Each has a name, a type and a value.
Json delegation_records(const Zone& zone);
// One a line, as in a zone file.
std::string records_text(const Json& records);

}  // namespace canary
