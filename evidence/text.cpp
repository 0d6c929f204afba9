#include "evidence/text.hpp"

#include <algorithm>
#include <charconv>

#include "evidence/bytes.hpp"

namespace canary {
namespace {

void put_utf8(std::string& out, unsigned code) {
  if (code < 0x80) {
    out += static_cast<char>(code);
    return;
  }
  const unsigned following = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>((0xff80U >> following) | (code >> (6 * following)));
  for (unsigned i = following; i-- > 0;) {
    out += static_cast<char>(0x80U | ((code >> (6 * i)) & 0x3fU));
  }
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t at) {
    const unsigned first = static_cast<std::uint8_t>(bytes[at]);
    const unsigned second = static_cast<std::uint8_t>(bytes[at + 1]);
    return big_endian ? (first << 8U) | second : (second << 8U) | first;
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    unsigned code = unit(at);
    if (code >> 10U == 0x36 && at + 3 < bytes.size() && unit(at + 2) >> 10U == 0x37) {
      at += 2;
      code = 0x10000 + ((code & 0x3ffU) << 10U) + (unit(at) & 0x3ffU);
    }
    put_utf8(text, code);
  }
  return text;
}

}  // namespace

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

std::string decode_text_file(std::string_view bytes) {
  const bool has_pair = bytes.size() >= 4;
  const bool big = bytes.starts_with("\xfe\xff") ||
                   (has_pair && bytes[0] == 0 && bytes[1] != 0 && bytes[2] == 0);
  const bool little = bytes.starts_with("\xff\xfe") ||
                      (has_pair && bytes[0] != 0 && bytes[1] == 0 && bytes[3] == 0);
  std::string text = big || little ? from_utf16(bytes, big) : std::string(bytes);
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  return text;
}

}  // namespace canary
