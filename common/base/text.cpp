#include "common/base/text.hpp"

#include <algorithm>
#include <charconv>

#include "common/base/bytes.hpp"

namespace canary {
std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = to_lower(letter);
  return lower;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const auto end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string joined;
  for (const auto& part : parts) {
    if (&part != parts.data()) joined += separator;
    joined += part;
  }
  return joined;
}

std::string replaced(std::string text, std::string_view old, std::string_view replacement) {
  for (auto at = text.find(old); at != std::string::npos;
       at = text.find(old, at + replacement.size()))
    text.replace(at, old.size(), replacement);
  return text;
}

std::optional<long long> parse_integer(std::string_view text) {
  long long value = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value);
  if (parsed.ec != std::errc{} || parsed.ptr != end) return std::nullopt;
  return value;
}

std::string printable(std::string_view bytes, std::size_t limit) {
  const auto is_plain = [](char byte) { return byte >= ' ' && byte <= '~'; };
  if (bytes.size() <= limit && std::ranges::all_of(bytes, is_plain)) return std::string(bytes);
  std::string text;
  for (const char byte : bytes.substr(0, limit)) {
    if (is_plain(byte)) {
      text += byte;
    } else {
      text += "\\x" + to_hex({&byte, 1});
    }
  }
  return bytes.size() > limit ? text + "..." : text;
}

}  // namespace canary
