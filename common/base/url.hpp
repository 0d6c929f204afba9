#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Reads and escapes http:// and https:// URLs. It never looks up a name. Safe on any thread.
namespace canary {

// For one part of a URL.
std::string url_escape(std::string_view text);

bool is_http_url(const std::string& url);

struct Origin {
  std::string host;  // without brackets
  std::uint16_t port = 0;
};

// Nothing unless it is an http:// or https:// URL.
std::optional<Origin> origin_of(const std::string& url);
// Whether an http:// URL would carry a key off this machine in the clear.
bool is_plaintext_off_loopback(const std::string& url);

}  // namespace canary
