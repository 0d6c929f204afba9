#include "common/evidence/box.hpp"

#include <algorithm>
#include <cctype>

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/text.hpp"
#include "common/evidence/token.hpp"

namespace canary {
namespace {

constexpr std::string_view marker = "box-";
constexpr std::size_t max_label_bytes = 63;

bool fits_a_label(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '-'; }

}  // namespace

std::string box_prefix(std::string_view box) {
  auto label = (std::string(marker) + to_lower(box)).substr(0, max_label_bytes);
  std::ranges::replace_if(label, [](char letter) { return !fits_a_label(letter); }, '-');
  label.resize(label.find_last_not_of('-') + 1);
  return to_hex(random_bytes(5)) + "." + label + ".";
}

std::string box_in(std::string_view text) {
  const auto token = find_token(text);
  if (token.empty()) return "";
  auto before = text.substr(0, static_cast<std::size_t>(token.data() - text.data()));
  if (!before.ends_with('.')) return "";
  before.remove_suffix(1);
  const auto label = to_lower(before.substr(before.rfind('.') + 1));
  const bool is_valid = label.starts_with(marker) && label.size() <= max_label_bytes &&
                        std::ranges::all_of(label, fits_a_label);
  return is_valid ? label.substr(marker.size()) : "";
}

}  // namespace canary
