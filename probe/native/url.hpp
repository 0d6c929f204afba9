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
  // These two are a proxy's.
  bool is_guess = false;  // no setting says that it takes this scheme, port and login
  std::string challenge;  // the parameters of the Digest login that it has asked for

  // With no scheme it is http.
  static Url parse(std::string_view text);
  // From "USER" or "USER:PASSWORD".
  void set_user(std::string_view text);
  [[nodiscard]] std::string host_and_port() const;
  [[nodiscard]] bool is_socks() const { return scheme.starts_with("socks"); }
  // curl's way to name a proxy on a Unix socket.
  [[nodiscard]] bool is_unix_socket() const {
    return is_socks() && host == "localhost" && path != "/";
  }
};

// The proxy that curl would use, from http_proxy, https_proxy, all_proxy and no_proxy.
std::optional<Url> proxy_for(const Url& target);
// The same, whatever no_proxy says.
std::optional<Url> proxy_for_scheme(const std::string& scheme);

}  // namespace canary
