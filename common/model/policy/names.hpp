#pragma once

#include <algorithm>
#include <cctype>
#include <string_view>

#include "common/evidence/token.hpp"

namespace canary {

constexpr std::string_view name_rule =
    "Use up to 63 letters, digits, dots, dashes and underscores, starting with a letter or digit.";

// Fit to name an environment, a node or a key.
inline bool is_name(std::string_view text) {
  const auto plain = [](unsigned char letter) { return std::isalnum(letter) != 0; };
  return !text.empty() && text.size() <= 63 && plain(text.front()) && find_token(text).empty() &&
         std::ranges::all_of(text, [&](char letter) {
           return plain(letter) || letter == '.' || letter == '_' || letter == '-';
         });
}

}  // namespace canary
