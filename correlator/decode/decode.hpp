#pragma once

#include <string>
#include <string_view>

#include "common/base/json.hpp"
#include "common/evidence/record.hpp"

// From a record's raw bytes to what a sighting says. Any bytes decode to something, and all text
// comes out printable.
namespace canary {

// Fills `detail`, an object. Returns the query name, SNI or Host as it arrived; empty if none.
std::string decode_record_text(const Record& record, Json& detail);

// The parts of that, for each protocol.
std::string decode_dns(std::string_view message, Json& detail);
std::string decode_http(const Record& record, Json& detail);

}  // namespace canary
