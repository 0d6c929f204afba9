#include "common/evidence/bundle.hpp"

#include <algorithm>

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/text.hpp"

namespace canary {

std::string list_line(std::string_view path, std::string_view contents) {
  return to_hex(sha256(contents)).append("  ").append(path).append("\n");
}

bool is_bundle_path(std::string_view path) {
  const auto is_plain = [](std::string_view name) {
    return !name.empty() && name.size() <= 100 && name.front() != '.' &&
           name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-") == std::string::npos;
  };
  const auto names = split(path, '/');
  return !path.empty() && names.size() <= 2 && std::ranges::all_of(names, is_plain);
}

}  // namespace canary
