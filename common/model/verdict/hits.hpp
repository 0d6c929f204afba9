#pragma once

#include "common/evidence/token_key.hpp"
#include "common/model/checks/catalogue.hpp"
#include "common/model/verdict/verdict.hpp"

// Turns the records that arrive into the hits that a verdict is made from. Safe on any thread that
// has a key of its own.
namespace canary {

// Each distinct one that `key` made.
std::vector<TokenFields> valid_tokens(const Record& record, TokenKey& key);

// Whether the record is of the sweep that a check of that kind makes.
bool is_swept_port(const Record& record, const CheckKind& kind);

// Adds a record with the token of the check `number`. `hit` is the sum so far for that number and
// the record's depth, and may be blank.
void add_sighting(Hit& hit, std::uint16_t number, const Record& record, const CheckKind& kind);

}  // namespace canary
