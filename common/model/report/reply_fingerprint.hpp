#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace canary {

// What a reply looked like, without what it said: a denied target's may hold secrets. As text it is
// "STATUS|WORDS|HEADER|HEADER...", which docs/formats.md defines.
struct ReplyFingerprint {
  static constexpr int none = 0;      // something took the connection, and sent nothing
  static constexpr int not_http = 1;  // these two are values of `status`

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

}  // namespace canary
