#include "common/base/log_text.hpp"

#include <algorithm>
#include <istream>
#include <span>

#include "common/base/json_document.hpp"
#include "common/base/lines.hpp"
#include "common/base/text.hpp"

namespace canary {
namespace {

// Parsed, an object can take twenty times its size.
constexpr std::size_t max_object_bytes = 4 * mebibyte;

// Lets the parser read a part of a text in place, and says how far it got.
class TextBuffer : public std::streambuf {
 public:
  explicit TextBuffer(std::span<char> text) {
    setg(text.data(), text.data(), text.data() + text.size());
  }
  [[nodiscard]] std::size_t bytes_read() const {
    return static_cast<std::size_t>(gptr() - eback());
  }
};

// Without the time stamp or pod name that a log puts first, which would break indented JSON.
std::string_view without_log_prefix(std::string_view line) {
  const auto start = std::min(line.find_first_of("\"{}"), line.size());
  // A line that closes an array has a blank before its bracket, which "[pod/name]" has not.
  const auto before = trim(line.substr(0, start));
  const auto bracket = before.rfind(']');
  const bool closes_array =
      !line.substr(start).starts_with('"') && bracket != std::string_view::npos &&
      before.size() - bracket <= 2 &&
      (bracket == 0 || before[bracket - 1] == ' ' || before[bracket - 1] == '\t');
  return line.substr(closes_array ? static_cast<std::size_t>(&before[bracket] - line.data())
                                  : start);
}

// Follows the library's parser through one object, and keeps its top-level strings.
struct ObjectScan {
  std::vector<std::pair<std::string, std::string>> strings;
  std::string last_key;
  int depth = 0;

  bool key(std::string& text) {
    last_key = text;
    return true;
  }
  bool string(std::string& text) {
    if (depth == 1) strings.emplace_back(last_key, text);
    return true;
  }
  bool start_object(std::size_t /*size*/) { return ++depth <= max_json_depth; }
  bool start_array(std::size_t size) { return start_object(size); }
  bool end_object() { return --depth >= 0; }
  bool end_array() { return end_object(); }
  static bool null() { return true; }
  static bool boolean(bool /*value*/) { return true; }
  static bool number_integer(std::int64_t /*value*/) { return true; }
  static bool number_unsigned(std::uint64_t /*value*/) { return true; }
  static bool number_float(double /*value*/, const std::string& /*text*/) { return true; }
  static bool binary(Json::binary_t& /*value*/) { return true; }
  static bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                          const Json::exception& /*error*/) {
    return false;
  }
};

}  // namespace

void find_logged_objects(std::string_view log,
                         const std::function<void(const LoggedObject&)>& take) {
  std::string text;
  text.reserve(log.size() + 1);
  for_each_line(log, [&](std::size_t /*number*/, std::string_view line) {
    text.append(without_log_prefix(line)) += '\n';
  });

  std::istream input(nullptr);
  std::size_t line = 1;
  std::size_t counted = 0;
  for (auto start = text.find('{'); start != std::string::npos;) {
    const auto skipped = std::string_view(text).substr(counted, start - counted);
    line += static_cast<std::size_t>(std::ranges::count(skipped, '\n'));
    counted = start;
    const auto size = std::min(text.size() - start, max_object_bytes);
    TextBuffer buffer({&text[start], size});
    input.rdbuf(&buffer);
    ObjectScan scan;
    // When it is not strict, the parser stops at the object's end and leaves the rest unread.
    if (Json::sax_parse(input, &scan, Json::input_format_t::json, /*strict=*/false)) {
      take({line, text.substr(start, buffer.bytes_read())});
      start = text.find('{', start + buffer.bytes_read());
    } else {
      take({line, "", std::move(scan.strings)});
      start = text.find('{', start + 1);
    }
  }
}

}  // namespace canary
