#pragma once

#include <algorithm>
#include <string_view>

#include "common/evidence/token.hpp"

namespace canary {

constexpr std::string_view note_rule = "Write one line of at most 500 bytes, with no token.";

// Whether a person's words are fit for verdicts, alerts and terminals.
inline bool is_note(std::string_view text) {
  return text.size() <= 500 && find_token(text).empty() &&
         std::ranges::none_of(text, [](unsigned char byte) { return byte < ' ' || byte == 127; });
}

}  // namespace canary
