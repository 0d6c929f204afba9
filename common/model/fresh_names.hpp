#pragma once

#include <functional>

#include "common/model/plan/plan.hpp"

namespace canary {

using TokenOf = std::function<std::string(std::uint16_t number)>;

// The same check, with the tokens of `fresh` wherever it has those of `known`.
Check with_new_tokens(const Check& check, const TokenOf& known, const TokenOf& fresh);

}  // namespace canary
