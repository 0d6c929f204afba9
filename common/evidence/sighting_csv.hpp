#pragma once

#include <string>
#include <string_view>

#include "common/base/json.hpp"

namespace canary {

// Sightings for a spreadsheet: with no token, and no cell that it would take for a formula.

constexpr std::string_view csv_header =
    "time,node,seq,protocol,source,name,environment,run,check,detail\r\n";
std::string csv_rows(const Json& sightings);

}  // namespace canary
