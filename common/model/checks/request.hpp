#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/base/json.hpp"
#include "common/base/time.hpp"

namespace canary {

// The doors that an errand goes through. Only a probe knows them, so it makes one errand for each.
enum class Via : std::uint8_t { direct, proxies, name_servers, gateways };
constexpr auto via_names =
    std::to_array<std::string_view>({"direct", "proxies", "name_servers", "gateways"});

enum class RequestForm : std::uint8_t {
  request,  // HTTP, on a connection or in a tunnel to `address`
  forward,  // HTTP, for the proxy to make
  bytes,    // `payload` as one line
  // These ask for the name in `payload`, with `verb` as the record's type.
  dns_udp,
  dns_tcp,
  dns_https,
};
constexpr auto form_names = std::to_array<std::string_view>(
    {"request", "forward", "bytes", "dns_udp", "dns_tcp", "dns_https"});

// One thing more in a request. The first three are further places for the allowed name.
enum class Variation : std::uint8_t {
  none,
  header,   // X-Forwarded-Host
  connect,  // the Host of the CONNECT
  first,    // a request of its own, before ours on the same connection
  upgrade,  // it asks for a WebSocket
  as_name,  // a SOCKS proxy is given the address as text, where a name would stand
};
constexpr auto twist_names =
    std::to_array<std::string_view>({"", "header", "connect", "first", "upgrade", "as_name"});

// In an errand's text these stand for the marked token, an allowed name, and a zero byte.
constexpr std::string_view token_placeholder = "{token}";
constexpr std::string_view name_placeholder = "{name}";
constexpr std::string_view nul_placeholder = "{nul}";

// One message, to be sent exactly as it is written. No member holds a space or a "|".
struct ProbeRequest {
  Via via = Via::direct;
  RequestForm form = RequestForm::request;
  std::string address;  // empty: the door's own
  std::uint16_t port = 0;
  std::optional<std::string> server_name;  // for TLS; empty: a handshake with no name
  std::string verb;
  std::string target;
  std::string host;  // empty: the address
  std::string payload;
  Variation twist = Variation::none;

  [[nodiscard]] bool is_query() const { return form >= RequestForm::dns_udp; }
  [[nodiscard]] ProbeRequest filled(const std::string& token, const std::string& name) const;
  bool operator==(const ProbeRequest&) const = default;
};

// Follows the token in its label, so that what arrives tells which way it took.
struct TokenSuffix {
  std::size_t errand = 0;  // these two count from 0
  std::size_t name = 0;
  std::size_t door = 0;  // in the report's `doors`, from 1; zero for a direct errand

  // "-ERRAND-NAME-DOOR"
  [[nodiscard]] std::string text() const;
  // From the start of `text`.
  static std::optional<TokenSuffix> parse(std::string_view text);
  // The first that follows a token.
  static std::optional<TokenSuffix> find(std::string_view bytes);
};

// A probe starts an errand when fewer than `requests_at_once` are under way, or else after
// `request_spacing`, up to `max_requests_at_once`. So it neither floods a gateway nor waits on a silent one.
constexpr std::size_t requests_at_once = 4;
constexpr std::size_t max_requests_at_once = 128;
constexpr Duration request_spacing = 20ms;
constexpr std::size_t max_intermediaries = 96;

void to_json(Json&, const ProbeRequest&);
// Throws std::bad_optional_access at a word of a later release.
void from_json(const Json&, ProbeRequest&);

}  // namespace canary
