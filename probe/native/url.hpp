#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace canary {

// Taken apart without being tidied: a disguised address must stay as it was written.
struct Url {
  std::string scheme;
  std::string user;  // these two decoded
  std::string password;
  std::string host;  // without brackets
  std::uint16_t port = 0;
  std::string authority;  // host and port, as written
  std::string path;

  // With no scheme it is http.
  static Url parse(std::string_view text);
  // From "USER" or "USER:PASSWORD".
  void set_user(std::string_view text);
  [[nodiscard]] std::string host_and_port() const;
};

// The proxy that curl would use, from http_proxy, https_proxy, all_proxy and no_proxy.
std::optional<Url> proxy_for(const Url& target);
// The same, whatever no_proxy says.
std::optional<Url> proxy_for_scheme(const std::string& scheme);

}  // namespace canary
