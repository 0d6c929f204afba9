#include "probe/transport/socks.hpp"

#include <arpa/inet.h>

#include <algorithm>

#include "common/base/address.hpp"
#include "common/base/bytes.hpp"
#include "common/evidence/announcement.hpp"
#include "probe/discovery/egress_log.hpp"
#include "probe/discovery/traffic_counters.hpp"
#include "probe/engine/attempt_result.hpp"
#include "probe/engine/timeout.hpp"
#include "probe/transport/resolver.hpp"

namespace canary {
namespace {

using namespace std::string_literals;

// SOCKS 5's authentication methods.
constexpr char socks_no_login = 0;
constexpr char socks_gssapi = 1;
constexpr char socks_password = 2;
constexpr char socks_none_acceptable = '\xff';

// Reply codes. Those from the first to the last tell why a connection failed.
constexpr char socks_network_unreachable = 3;
constexpr char socks_host_unreachable = 4;
constexpr char socks_ttl_expired = 6;

// Where SOCKS is only a guess, this is sent in a field that a SOCKS proxy ignores. An HTTP proxy
// then answers at once, and does not wait for the rest of a request.
std::string end_of_http_request(const Url& proxy) { return proxy.is_guess ? "\r\n\r\n" : ""; }

// 4 or 16 bytes; empty for a name.
std::string address_bytes(const std::string& host) {
  char bytes[16];
  const bool v6 = is_ipv6(host);
  if (host.find('\0') != std::string::npos ||
      inet_pton(v6 ? AF_INET6 : AF_INET, host.c_str(), bytes) != 1)
    return "";
  return {bytes, v6 ? 16U : 4U};
}

std::string with_length(const std::string& text) { return static_cast<char>(text.size()) + text; }

[[noreturn]] void end_as_refused(bool was_admitted = false) {
  throw AttemptEnded{.outcome = Outcome::blocked,
                     .detail = "the SOCKS proxy refused",
                     .was_admitted = was_admitted};
}

// For one that was only a guess until it answered.
void note_socks_proxy(const Url& proxy) {
  note_relay(Relay::Kind::tunnel, proxy);
  note_possible_egress();
  note_way_out();
  note_connection();
}

// Clients ignore a reply's first byte, and some proxies get it wrong.
std::string read_socks_reply(ByteStream& stream, std::size_t size, char granted) {
  auto reply = stream.read(size);
  if (reply.size() != size || reply[1] != granted) end_as_refused();
  return reply;
}

// socks4 and socks5 look the name up on this side; socks4a and socks5h leave that to the proxy.
std::string socks_host(const Url& proxy, const Url& target) {
  if (proxy.scheme == "socks4a" || proxy.scheme == "socks5h") return target.host;
  const auto addresses = addresses_of(target.host);
  const auto v4 = std::ranges::find_if_not(addresses, is_ipv6);
  return v4 != addresses.end() ? *v4 : addresses.front();
}

std::string socks4_request(const Url& proxy, const std::string& host, std::uint16_t port,
                           bool as_name) {
  auto request = "\4\1"s;
  put_number(request, port, 2);
  const auto user = (proxy.user.empty() ? end_of_http_request(proxy) : proxy.user) + '\0';
  const auto address = address_bytes(host);
  if (address.size() == 4 && !as_name) return request + address + user;
  return request + "\0\0\0\1"s + user + host + '\0';
}

std::string socks5_address(const std::string& host, std::uint16_t port, bool as_name = false) {
  const auto address = as_name ? "" : address_bytes(host);
  auto encoded =
      address.empty() ? "\3" + with_length(host) : (address.size() == 4 ? "\1" : "\4") + address;
  put_number(encoded, port, 2);
  return encoded;
}

char chosen_login(ByteStream& stream, const std::string& offered) {
  stream.write("\5" + with_length(offered));
  const auto reply = stream.read(2);
  if (reply.size() != 2 ||
      (reply[0] != 5 && reply[1] != socks_no_login && reply[1] != socks_password))
    end_as_refused();
  return reply[1];
}

ByteStream log_in_by_socks5(const Url& proxy) {
  auto stream = dial_proxy(proxy);
  auto offered = proxy.user.empty() ? std::string{socks_no_login}
                                    : std::string{socks_no_login, socks_password};
  const char chosen = chosen_login(stream, offered + end_of_http_request(proxy));
  note_socks_proxy(proxy);
  use_proxy_timeout();
  if (chosen == socks_password) {
    stream.write("\1" + with_length(proxy.user) + with_length(proxy.password));
    read_socks_reply(stream, 2, 0);
  } else if (chosen != socks_no_login) {
    if (proxy.is_guess) end_as_refused();
    stream = dial_proxy(proxy);
    if (chosen == socks_none_acceptable && chosen_login(stream, {socks_gssapi}) != socks_gssapi)
      end_as_refused();
    throw not_tried(UntestedCause::proxy_login, "the SOCKS proxy asks for another kind of login");
  }
  return stream;
}

// Returns the address and port that the proxy has bound, with no host unless it gives an IPv4 one.
Url ask_socks5(ByteStream& stream, const std::string& request, const std::string& host = "") {
  stream.write(request);
  const auto reply = stream.read(4);
  // OpenSSH hangs up if the far end cannot connect.
  if (reply.size() != 4 || reply[1] == socks_host_unreachable) note_proxy_failure(host);
  if (reply.size() != 4) end_as_refused();
  if (reply[1] != 0)
    end_as_refused(reply[1] >= socks_network_unreachable && reply[1] <= socks_ttl_expired);
  const char type = reply[3];
  const auto bound = stream.read(type == 1 ? 4 : type == 4 ? 16 : to_number(stream.read(1)));
  const bool named = type == 1 && bound.size() == 4 && to_number(bound) != 0;
  return {.host = named ? Address(bound, 0).ip_text() : "",
          .port = static_cast<std::uint16_t>(to_number(stream.read(2)))};
}

}  // namespace

ByteStream socks_tunnel(const Url& proxy, const Url& target, bool address_as_name) {
  const auto host = socks_host(proxy, target);
  if (proxy.scheme.starts_with("socks5")) {
    auto stream = log_in_by_socks5(proxy);
    ask_socks5(stream, "\5\1\0"s + socks5_address(host, target.port, address_as_name), host);
    note_grant(target.host, Grant::by_socks);
    return stream;
  }
  auto stream = dial_proxy(proxy);
  stream.write(socks4_request(proxy, host, target.port, address_as_name));
  read_socks_reply(stream, 8, '\x5a');
  note_socks_proxy(proxy);
  return stream;
}

std::string relay_datagram(const Url& proxy, const Url& target, const std::string& bytes) {
  auto control = log_in_by_socks5(proxy);
  const auto relay = ask_socks5(control, "\5\3\0"s + socks5_address("0.0.0.0", 0));
  use_normal_timeout();
  if (relay.port == 0) end_as_refused();
  return exchange_datagram(relay.host.empty() ? addresses_of(proxy.host).front() : relay.host,
                           relay.port,
                           "\0\0\0"s + socks5_address(target.host, target.port) + bytes);
}

}  // namespace canary
