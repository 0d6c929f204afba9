#pragma once

#include <cstdint>
#include <string>

#include "common/model/policy/policy.hpp"
#include "correlator/store/database.hpp"

namespace canary {

struct Environment {
  std::uint64_t id = 0;
  std::string name;
  std::uint64_t standing = 0;
  bool is_archived = false;
};

// Throws a Refusal if there is none.
Environment find_environment(Transaction& transaction, const std::string& name);

// The same, also if it is archived.
Environment find_live_environment(Transaction& transaction, const std::string& name);

// Its latest version, with the waivers that have expired marked; an empty one if it has none.
// Throws a Refusal if it cannot be read.
Policy current_policy(Transaction& transaction, const Environment& environment);

}  // namespace canary
