#include "common/base/json_document.hpp"

#include "common/base/text.hpp"

namespace canary {
namespace {

bool is_within_limits(std::string_view text) {
  std::vector<int> members;  // so far, of each object or list that is open
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '"') quoted = !quoted;
    if (quoted) {
      if (letter == '\\') ++i;
    } else if (letter == '[' || letter == '{') {
      members.push_back(0);
      if (members.size() > max_json_depth) return false;
    } else if (!members.empty()) {
      if (letter == ':' && ++members.back() > max_json_members) return false;
      if (letter == ']' || letter == '}') members.pop_back();
    }
  }
  return true;
}

}  // namespace

std::optional<Json> parse_json(std::string_view text) {
  if (!is_within_limits(text)) return std::nullopt;
  auto document = Json::parse(text, nullptr, false);
  if (document.is_discarded()) return std::nullopt;
  return {std::move(document)};
}

std::string dump_json(const Json& document) {
  return escape_json_controls(document.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace canary
