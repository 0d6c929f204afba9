#pragma once

#include <vector>

#include "dns-authority/zone.hpp"
#include "evidence/settings_file.hpp"

namespace canary {

// The [[zone]] tables.
std::vector<Zone> read_zones(const Setting& tables);

}  // namespace canary
