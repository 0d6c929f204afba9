#pragma once

#include <string_view>

#include "evidence/json.hpp"

namespace canary {

constexpr std::string_view in_toto_type = "application/vnd.in-toto+json";
constexpr std::string_view predicate_type = "urn:egress-canary:attestation:v1";

// From a verdict's public document. Throws a Refusal (409) with the reason if it has none.
Json attestation_of(const Json& verdict);

// The in-toto statement that is signed. `records` are those behind its leaks.
Json statement_of(const Json& verdict, const Json& records, const Json& checkpoint);

}  // namespace canary
