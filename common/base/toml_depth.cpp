#include "common/base/toml_depth.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace canary {
namespace {

// The size of the string, in any of TOML's four forms, with which the text starts.
std::size_t toml_string_size(std::string_view text) {
  const char quote = text.front();
  const bool is_multiline = text.starts_with(R"(""")") || text.starts_with("'''");
  const auto delimiter = text.substr(0, is_multiline ? 3 : 1);
  auto at = delimiter.size();
  while (at < text.size() && !text.substr(at).starts_with(delimiter))
    at += quote == '"' && text[at] == '\\' ? 2 : 1;
  // A multi-line string may have quotes of its own just before the three that close it.
  return std::min(is_multiline ? text.find_first_not_of(quote, at) : at + 1, text.size());
}

// Follows the punctuation that is outside strings and comments.
class TomlDepth {
 public:
  [[nodiscard]] int depth() const { return depth_; }

  void take(char letter) {
    switch (letter) {
      case '.': depth_ += place_ == Place::value ? 0 : 1; break;
      case '=': place_ = Place::value; break;
      case '[':
      case '{': open(letter); break;
      case ']':
      case '}': close(); break;
      case ',': start_item(); break;
      case '\n': start_line(); break;
      default: break;
    }
  }

 private:
  enum class Place : std::uint8_t { key, header, value };
  struct Bracket {
    Place items_start_in;
    int items_depth;
  };

  void open(char bracket) {
    if (brackets_.empty() && place_ != Place::value) {
      place_ = Place::header;
      depth_ = 1;
      return;
    }
    brackets_.push_back({bracket == '{' ? Place::key : Place::value, depth_ + 1});
    start_item();
  }

  void close() {
    if (place_ == Place::header) table_depth_ = depth_;
    if (!brackets_.empty()) brackets_.pop_back();
    place_ = Place::value;
  }

  void start_item() {
    if (brackets_.empty()) return;
    place_ = brackets_.back().items_start_in;
    depth_ = brackets_.back().items_depth;
  }

  void start_line() {
    if (!brackets_.empty()) return;
    place_ = Place::key;
    depth_ = table_depth_ + 1;
  }

  Place place_ = Place::key;
  int depth_ = 1;
  int table_depth_ = 0;
  std::vector<Bracket> brackets_;
};

}  // namespace

std::optional<std::size_t> line_nested_too_deep(std::string_view toml) {
  TomlDepth nesting;
  for (std::size_t at = 0; at < toml.size();) {
    const char letter = toml[at];
    if (letter == '"' || letter == '\'') {
      at += toml_string_size(toml.substr(at));
    } else if (letter == '#') {
      at = toml.find('\n', at);
    } else {
      nesting.take(letter);
      // A new line is one level deeper than its table only if a key follows.
      if (std::string_view(".=[{").find(letter) != std::string_view::npos &&
          nesting.depth() > max_toml_depth)
        return std::ranges::count(toml.substr(0, at), '\n') + 1;
      ++at;
    }
  }
  return std::nullopt;
}

}  // namespace canary
