#include "probe/native/proxy.hpp"

#include <algorithm>
#include <cctype>

#include "probe/native/login.hpp"
#include "probe/native/resolver.hpp"
#include "probe/native/result.hpp"
#include "probe/native/sockets.hpp"
#include "probe/native/socks.hpp"
#include "probe/native/time_limit.hpp"

namespace canary {
namespace {

// Another client may make sense of what this one cannot.
void require_readable(const Url& proxy) {
  if (proxy.scheme != "http" && proxy.scheme != "https" && !proxy.is_socks())
    throw not_tried(UntestedCause::proxy_setting, "the proxy's scheme is not known");
  const auto plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("._:%-").find(letter) != std::string_view::npos;
  };
  const auto port = ":" + std::to_string(proxy.port);
  const auto& place = proxy.authority;
  const bool bad_port = place.find(':') != std::string::npos && !place.ends_with(']') &&
                        !place.ends_with(':') && !place.ends_with(port);
  if (proxy.host.empty() || bad_port || !std::ranges::all_of(proxy.host, plain))
    throw not_tried(UntestedCause::proxy_setting, "cannot read the proxy's URL");
}

ByteStream http_tunnel(const Url& proxy, const std::string& place, const std::string& host_header) {
  auto stream = dial_proxy(proxy);
  stream.write("CONNECT " + place +
               " HTTP/1.1\r\nHost: " + (host_header.empty() ? place : host_header) + "\r\n" +
               proxy_authorization(proxy, "CONNECT", place) + "\r\n");
  const auto head = stream.read_head();
  heed_login_request(proxy, head);
  if (const int status = status_in(head); status / 100 != 2)
    throw Stopped{Outcome::blocked, "the proxy refused, with HTTP " + std::to_string(status)};
  return stream;
}

}  // namespace

ByteStream dial(const std::string& host, std::uint16_t port, bool only_v6) {
  return ByteStream(connect_to_any(addresses_of(host, only_v6), port, SOCK_STREAM));
}

ByteStream dial_proxy(const Url& proxy) {
  require_readable(proxy);
  auto stream = proxy.is_unix_socket() ? ByteStream(connect_to_path(proxy.path))
                                       : dial(proxy.host, proxy.port);
  if (proxy.scheme == "https") stream.start_tls(proxy.host);
  if (!proxy.is_guess) await_proxy();
  return stream;
}

ByteStream tunnel(const Url& proxy, const Url& target, const TunnelOptions& options) {
  auto stream = proxy.is_socks()
                    ? socks_tunnel(proxy, target, options.address_as_name)
                    : with_login(proxy, [&](const Url& one) {
                        return http_tunnel(one, target.host_and_port(), options.host_header);
                      });
  await_proxy();
  return stream;
}

}  // namespace canary
