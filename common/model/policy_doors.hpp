#pragma once

#include "common/base/settings_file.hpp"
#include "common/model/policy/policy.hpp"

namespace canary {

// Reads `allowed_names`, `resolvers` and `browser`.
void read_doors(const Setting& root, Policy& policy);

}  // namespace canary
