#pragma once

#include <optional>

#include "common/evidence/signing.hpp"
#include "correlator/bundle/summary.hpp"
#include "correlator/store/database.hpp"

// A bundle is exported a part at a time, and any correlator can make the next. Between parts the
// client holds our progress, under our signature, so all that the index says was computed here.
namespace canary {

// Each returns {"files", "next", "index"}, with `next` or else `index` null, or throws a Refusal.

// The period ends now at the latest.
Json first_part(Transaction& transaction, const SigningKey& key, const std::string& environment,
                Time since, std::optional<Time> until);
// `after` is the `next` of the part before.
Json next_part(Transaction& transaction, const SigningKey& key, const std::string& environment,
               const Json& after);

}  // namespace canary
