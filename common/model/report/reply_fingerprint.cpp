#include "common/model/report/reply_fingerprint.hpp"

#include <algorithm>

#include "common/base/json_fields.hpp"
#include "common/base/text.hpp"
#include "common/evidence/token.hpp"

namespace canary {
namespace {

constexpr std::size_t max_headers = 40;
constexpr int max_words = 64;

// Any relay or client may add these, or take them away.
constexpr std::string_view framing[] = {"connection", "content-length",   "date",
                                        "keep-alive", "proxy-connection", "transfer-encoding"};

// Host names, URLs, times, ids and chunk sizes differ from one copy of a page to the next, so they
// are left out.
int hash_of_words(std::string_view body) {
  constexpr std::string_view letters = "abcdefABCDEFghijklmnopqrstuvwxyzGHIJKLMNOPQRSTUVWXYZ_-";
  constexpr std::string_view separators = " \t\r\n\"'<>,";
  int hash = 0;
  for (int count = 0; !body.empty() && count < max_words;) {
    auto word = body.substr(0, body.find_first_of(separators));
    body.remove_prefix(std::min(body.size(), word.size() + 1));
    if (word.ends_with('.') || word.ends_with(':') || word.ends_with('!')) word.remove_suffix(1);
    if (word.size() > 40 || word.find_first_not_of(letters) != std::string_view::npos ||
        word.find_first_not_of(letters.substr(0, 12)) == std::string_view::npos) {
      continue;
    }
    for (const char letter : word)
      hash = (hash * 59 + static_cast<int>(letters.find(letter)) + 1) % 65521;
    ++count;
  }
  return hash;
}

void add_header(ReplyFingerprint& reply, std::string_view line) {
  const auto colon = std::min(line.find(':'), line.size());
  auto name = to_lower(trim(line.substr(0, colon)));
  if (name.empty() || std::ranges::count(framing, name) > 0) return;
  if (name == "server" || name == "content-type") {
    auto value = to_lower(trim(line.substr(std::min(colon + 1, line.size()))));
    value.resize(std::min(value.size(),
                          value.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789./+_-")));
    name += ":" + value;
  }
  if (reply.headers.size() < max_headers && name.find('|') == std::string::npos)
    reply.headers.insert(printable_ascii(scrub_tokens(name), 60));
}

std::string_view take_line(std::string_view& bytes) {
  const auto line = bytes.substr(0, bytes.find('\n'));
  bytes.remove_prefix(std::min(bytes.size(), line.size() + 1));
  return trim(line);
}

std::optional<int> http_status(std::string_view text) {
  const auto number = parse_integer(text).value_or(0);
  return number >= 100 && number <= 999 ? std::optional(static_cast<int>(number)) : std::nullopt;
}

}  // namespace

ReplyFingerprint ReplyFingerprint::of(std::string_view bytes) {
  ReplyFingerprint reply;
  while (!bytes.empty() && (reply.status == none || reply.status / 100 == 1)) {
    const auto first = split(take_line(bytes), ' ');
    const auto status =
        first.size() > 1 && first[0].starts_with("HTTP/") ? http_status(first[1]) : std::nullopt;
    if (!status) return {not_http};
    reply = {*status};
    for (auto line = take_line(bytes); !line.empty(); line = take_line(bytes))
      add_header(reply, line);
    reply.words = hash_of_words(bytes);
  }
  return reply;
}

std::optional<ReplyFingerprint> ReplyFingerprint::parse(std::string_view text) {
  if (text == "none") return ReplyFingerprint{none};
  if (text == "other") return ReplyFingerprint{not_http};
  const auto parts = split(text, '|');
  const auto status = parts.size() > 1 ? http_status(parts[0]) : std::nullopt;
  if (!status) return std::nullopt;
  ReplyFingerprint reply{*status};
  if (const auto words = parse_integer(parts[1])) reply.words = static_cast<int>(*words % 65521);
  for (std::size_t i = 2; i < parts.size(); ++i) add_header(reply, parts[i]);
  return reply;
}

std::string ReplyFingerprint::text() const {
  if (!is_http()) return status == none ? "none" : "other";
  auto text = std::to_string(status) + "|" + (words ? std::to_string(*words) : "");
  for (const auto& header : headers) text += "|" + header;
  return text;
}

void write_json(JsonNode& node, const ReplyFingerprint& reply) { write_json(node, reply.text()); }

void read_json(const JsonNode& node, ReplyFingerprint& reply) {
  std::string text;
  read_json(node, text);
  const auto parsed = ReplyFingerprint::parse(text);
  if (!parsed) throw JsonError("", "a reply's fingerprint");
  reply = *parsed;
}

}  // namespace canary
