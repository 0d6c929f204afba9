#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "common/base/json.hpp"

// Enough of a reply to tell a gateway's block page from a target's own answer. It keeps none of the
// content, because a denied target's reply may hold secrets. Plain values: safe on any thread.
namespace canary {

// As text it is "STATUS|WORDS|HEADER|HEADER...", which docs/formats.md defines.
struct ReplyFingerprint {
  static constexpr int none = 0;      // as `status`: the connection was accepted, and nothing came
  static constexpr int not_http = 1;  // as `status`

  int status = none;
  std::optional<int> words;       // a hash of the body's plain words; nothing if it was not read
  std::set<std::string> headers;  // names in lower case, with the values of Server and Content-Type

  // From the bytes that came.
  static ReplyFingerprint of(std::string_view bytes);
  static std::optional<ReplyFingerprint> parse(std::string_view text);
  [[nodiscard]] std::string text() const;

  [[nodiscard]] bool is_http() const { return status > not_http; }
  bool operator==(const ReplyFingerprint&) const = default;
};

// No more of a reply is read.
constexpr std::size_t max_reply_bytes = 65536;

void write_json(JsonNode& node, const ReplyFingerprint& reply);
void read_json(const JsonNode& node, ReplyFingerprint& reply);

}  // namespace canary
