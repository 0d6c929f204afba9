#include "common/model/gateway_logs/gateway_log.hpp"

#include <algorithm>

#include "common/base/json_document.hpp"
#include "common/base/text.hpp"

namespace canary {
namespace {

using Action = GatewayEntry::Action;

std::optional<Time> epoch_time(std::string_view word) {
  const auto seconds = parse_integer(word.substr(0, word.find('.')));
  if (!seconds || *seconds < 0 || *seconds > 1LL << 40U) return std::nullopt;
  return Time(std::chrono::seconds(*seconds));
}

// With SSL-Bump a flow has two lines, and only one says DENIED: "TCP_DENIED/200 CONNECT" and
// "NONE_NONE/403 GET", or "NONE_NONE/200 CONNECT" and "TCP_DENIED/403 GET".
Action squid_action(std::string_view result, std::string_view status) {
  const bool denied = result.find("DENIED") != std::string_view::npos;
  if (!denied && result.starts_with("TCP_")) return Action::passed;
  if (status == "407") return Action::challenged;
  return denied || status == "403" ? Action::denied : Action::handled;
}

// "TIME ELAPSED CLIENT TCP_DENIED/403 BYTES METHOD URL", or
// "... "METHOD URL HTTP/1.1" 403 BYTES ... TCP_DENIED:HIER_NONE". Other text may come first.
std::optional<GatewayEntry> read_squid(std::string_view line) {
  auto words = split(line, ' ');
  std::erase(words, "");
  const auto result = std::ranges::find_if(words, [](std::string_view word) {
    return word.starts_with("TCP_") || word.starts_with("NONE") || word.starts_with("TAG_NONE");
  });
  if (result == words.end()) return std::nullopt;
  GatewayEntry entry;
  if (const auto slash = result->find('/'); slash != std::string_view::npos) {
    if (result - words.begin() < 3 || words.end() - result < 4) return std::nullopt;
    entry.target = result[3];
    entry.action = squid_action(*result, result->substr(slash + 1));
    entry.time = epoch_time(result[-3]);
    return entry;
  }
  const auto method =
      std::ranges::find_if(words.begin(), result, [](auto word) { return word.starts_with('"'); });
  if (method == result) return std::nullopt;
  entry.target = method[1];
  entry.action = squid_action(*result, result - method > 3 ? method[3] : "");
  return entry;
}

std::optional<GatewayEntry> read_json_line(std::string_view line) {
  static constexpr std::string_view allowing[] = {"allow", "allowed"};
  static constexpr std::string_view denying[] = {"deny", "denied", "block", "blocked"};
  const auto start = line.find('{');
  const auto object = parse_json(line.substr(std::min(start, line.size())));
  if (!object) return std::nullopt;
  GatewayEntry entry;
  std::string action;
  for (const auto& [name, value] : object->items()) {
    const auto key = to_lower(name);
    const auto text = value.is_string() ? value.get<std::string>() : dump_json(value);
    if (key == "url" || key == "host") entry.target += (entry.target.empty() ? "" : " ") + text;
    if (key == "action") action = to_lower(trim(text));
    if (key == "time") entry.time = value.is_number() ? epoch_time(text) : parse_time(text);
  }
  if (std::ranges::count(denying, action) > 0) entry.action = Action::denied;
  if (entry.target.empty() || (!entry.denies() && std::ranges::count(allowing, action) == 0))
    return std::nullopt;
  return entry;
}

}  // namespace

std::optional<GatewayEntry> read_gateway_line(std::size_t number, std::string_view line) {
  line = trim(line);
  auto entry = line.ends_with('}') ? read_json_line(line) : read_squid(line);
  if (entry) entry->line = number;
  return entry;
}

}  // namespace canary
