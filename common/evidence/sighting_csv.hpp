#pragma once

#include <string>
#include <string_view>

#include "common/base/json.hpp"

// Formats sightings for a spreadsheet. The text holds no token, and no cell that a spreadsheet
// would take for a formula. Safe on any thread.
namespace canary {

constexpr std::string_view csv_header =
    "time,node,seq,protocol,source,name,environment,run,check,detail\r\n";

// From a list of sightings in the form that the API gives them. Throws a JsonError otherwise.
std::string csv_rows(const RawJson& sightings);

}  // namespace canary
