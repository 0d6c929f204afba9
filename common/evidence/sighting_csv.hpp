#pragma once

#include <string>
#include <string_view>

#include "common/base/json.hpp"

namespace canary {

// Sightings for a spreadsheet: with no token, and no cell that it would take for a formula.

constexpr std::string_view csv_header =
    "time,node,seq,protocol,source,name,environment,run,check,detail\r\n";

// From a list of sightings in the form that the API gives them. Throws a JsonError otherwise.
std::string csv_rows(const RawJson& sightings);

}  // namespace canary
