#include "probe/native/proxy.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <cctype>

#include "common/base/address.hpp"
#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/text.hpp"
#include "common/evidence/announcement.hpp"
#include "probe/native/resolver.hpp"
#include "probe/native/result.hpp"
#include "probe/native/sockets.hpp"

namespace canary {
namespace {

using namespace std::string_literals;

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

void require_granted(bool granted) {
  if (!granted) throw Stopped{Outcome::blocked, "the SOCKS proxy refused"};
}

// socks4 and socks5 look the name up on this side; socks4a and socks5h leave that to the proxy.
std::string socks_host(const Url& proxy, const Url& target) {
  if (proxy.scheme == "socks4a" || proxy.scheme == "socks5h") return target.host;
  const auto addresses = addresses_of(target.host);
  const auto v4 = std::ranges::find_if_not(addresses, is_ipv6);
  return v4 != addresses.end() ? *v4 : addresses.front();
}

void open_socks4(ByteStream& stream, const Url& proxy, const std::string& host,
                 std::uint16_t port) {
  auto request = "\4\1"s;
  put_number(request, port, 2);
  const auto address = address_bytes(host);
  const bool by_name = address.size() != 4;
  stream.write(request + (by_name ? "\0\0\0\1"s : address) + proxy.user + '\0' +
               (by_name ? host + '\0' : ""));
  require_granted(stream.read(8).starts_with("\0\x5a"s));
}

std::string socks5_place(const std::string& host, std::uint16_t port) {
  const auto address = address_bytes(host);
  auto place =
      address.empty() ? "\3" + with_length(host) : (address.size() == 4 ? "\1" : "\4") + address;
  put_number(place, port, 2);
  return place;
}

// Returns the address and port that the proxy has bound, with no host unless it gives an IPv4 one.
Url ask_socks5(ByteStream& stream, const Url& proxy, const std::string& request) {
  stream.write(proxy.user.empty() ? "\5\1\0"s : "\5\2\0\2"s);
  const auto method = stream.read(2);
  if (method == "\5\2") stream.write("\1" + with_length(proxy.user) + with_length(proxy.password));
  require_granted(method == "\5\0"s || (method == "\5\2" && stream.read(2) == "\1\0"s));

  stream.write(request);
  const auto reply = stream.read(4);
  require_granted(reply.size() == 4 && reply[1] == 0);
  const auto bound = stream.read(reply[3] == 1   ? 4
                                 : reply[3] == 4 ? 16
                                                 : to_number(stream.read(1)));
  const bool named = reply[3] == 1 && bound.size() == 4 && to_number(bound) != 0;
  return {.host = named ? Address(bound, 0).ip_text() : "",
          .port = static_cast<std::uint16_t>(to_number(stream.read(2)))};
}

void open_socks5(ByteStream& stream, const Url& proxy, const std::string& host,
                 std::uint16_t port) {
  ask_socks5(stream, proxy, "\5\1\0"s + socks5_place(host, port));
}

}  // namespace

ByteStream dial(const std::string& host, std::uint16_t port, bool only_v6) {
  return ByteStream(connect_to_any(addresses_of(host, only_v6), port, SOCK_STREAM));
}

ByteStream dial_proxy(const Url& proxy) {
  if (proxy.scheme != "http" && proxy.scheme != "https" && !is_socks(proxy)) {
    throw Stopped{Outcome::untested, "the proxy's scheme is not known"};
  }
  // curl's way to name a Unix socket.
  if (is_socks(proxy) && proxy.host == "localhost" && proxy.path != "/")
    return ByteStream(connect_to_path(proxy.path));
  // Another client may make sense of it.
  const auto plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("._:%-").find(letter) != std::string_view::npos;
  };
  const auto port = ":" + std::to_string(proxy.port);
  const auto& place = proxy.authority;
  const bool bad_port = place.find(':') != std::string::npos && !place.ends_with(']') &&
                        !place.ends_with(':') && !place.ends_with(port);
  if (proxy.host.empty() || bad_port || !std::ranges::all_of(proxy.host, plain))
    throw Stopped{Outcome::untested, "cannot read the proxy's URL"};
  auto stream = dial(proxy.host, proxy.port);
  if (proxy.scheme == "https") stream.start_tls(proxy.host);
  return stream;
}

std::string relay_datagram(const Url& proxy, const Url& target, const std::string& bytes) {
  auto control = dial_proxy(proxy);
  const auto relay = ask_socks5(control, proxy, "\5\3\0"s + socks5_place("0.0.0.0", 0));
  return exchange_datagram(relay.host.empty() ? addresses_of(proxy.host).front() : relay.host,
                           relay.port, "\0\0\0"s + socks5_place(target.host, target.port) + bytes);
}

ByteStream tunnel(const Url& proxy, const Url& target, const std::string& host_header) {
  auto stream = dial_proxy(proxy);
  if (is_socks(proxy)) {
    const auto open = proxy.scheme.starts_with("socks5") ? open_socks5 : open_socks4;
    open(stream, proxy, socks_host(proxy, target), target.port);
    return stream;
  }
  const auto place = target.host_and_port();
  stream.write("CONNECT " + place +
               " HTTP/1.1\r\nHost: " + (host_header.empty() ? place : host_header) + "\r\n" +
               basic_authorization("Proxy-Authorization", proxy) + "\r\n");
  if (const int status = status_in(stream.read_head()); status / 100 != 2) {
    throw Stopped{Outcome::blocked, "the proxy refused, with HTTP " + std::to_string(status)};
  }
  return stream;
}

std::string basic_authorization(std::string_view header, const Url& url) {
  if (url.user.empty()) return "";
  return std::string(header) + ": Basic " + to_base64(url.user + ":" + url.password) + "\r\n";
}

int status_in(std::string_view head) {
  const auto space = head.find(' ');
  if (!head.starts_with("HTTP/") || space == std::string_view::npos) return 0;
  return static_cast<int>(parse_integer(head.substr(space + 1, 3)).value_or(0));
}

}  // namespace canary
