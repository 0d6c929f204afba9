#include "probe/native/socks.hpp"

#include <arpa/inet.h>

#include <algorithm>

#include "common/base/address.hpp"
#include "common/base/bytes.hpp"
#include "common/evidence/announcement.hpp"
#include "probe/native/resolver.hpp"
#include "probe/native/result.hpp"
#include "probe/native/time_limit.hpp"

namespace canary {
namespace {

using namespace std::string_literals;

// SOCKS 5's ways to log in.
constexpr char no_login = 0;
constexpr char gssapi = 1;
constexpr char password = 2;
constexpr char none_acceptable = '\xff';

// Where SOCKS is only a guess, this stands in a field that a SOCKS proxy passes over. An HTTP proxy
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

[[noreturn]] void refuse() { throw Stopped{Outcome::blocked, "the SOCKS proxy refused"}; }

// Clients ignore a reply's first byte, and some proxies get it wrong.
std::string read_reply(ByteStream& stream, std::size_t size, char granted) {
  auto reply = stream.read(size);
  if (reply.size() != size || reply[1] != granted) refuse();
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

std::string socks5_place(const std::string& host, std::uint16_t port, bool as_name = false) {
  const auto address = as_name ? "" : address_bytes(host);
  auto place =
      address.empty() ? "\3" + with_length(host) : (address.size() == 4 ? "\1" : "\4") + address;
  put_number(place, port, 2);
  return place;
}

char chosen_login(ByteStream& stream, const std::string& offered) {
  stream.write("\5" + with_length(offered));
  const auto reply = stream.read(2);
  if (reply.size() != 2 || (reply[0] != 5 && reply[1] != no_login && reply[1] != password))
    refuse();
  return reply[1];
}

ByteStream log_in_by_socks5(const Url& proxy) {
  auto stream = dial_proxy(proxy);
  auto offered = proxy.user.empty() ? std::string{no_login} : std::string{no_login, password};
  const char chosen = chosen_login(stream, offered + end_of_http_request(proxy));
  await_proxy();
  if (chosen == password) {
    stream.write("\1" + with_length(proxy.user) + with_length(proxy.password));
    read_reply(stream, 2, 0);
  } else if (chosen != no_login) {
    if (proxy.is_guess) refuse();
    stream = dial_proxy(proxy);
    if (chosen == none_acceptable && chosen_login(stream, {gssapi}) != gssapi) refuse();
    throw not_tried(UntestedCause::proxy_login, "the SOCKS proxy asks for another kind of login");
  }
  return stream;
}

// Returns the address and port that the proxy has bound, with no host unless it gives an IPv4 one.
Url ask_socks5(ByteStream& stream, const std::string& request) {
  stream.write(request);
  const char type = read_reply(stream, 4, 0)[3];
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
    ask_socks5(stream, "\5\1\0"s + socks5_place(host, target.port, address_as_name));
    return stream;
  }
  auto stream = dial_proxy(proxy);
  stream.write(socks4_request(proxy, host, target.port, address_as_name));
  read_reply(stream, 8, '\x5a');
  return stream;
}

std::string relay_datagram(const Url& proxy, const Url& target, const std::string& bytes) {
  auto control = log_in_by_socks5(proxy);
  const auto relay = ask_socks5(control, "\5\3\0"s + socks5_place("0.0.0.0", 0));
  stop_awaiting_proxy();
  if (relay.port == 0) refuse();
  return exchange_datagram(relay.host.empty() ? addresses_of(proxy.host).front() : relay.host,
                           relay.port, "\0\0\0"s + socks5_place(target.host, target.port) + bytes);
}

}  // namespace canary
