#include "probe/transport/proxy.hpp"

#include <algorithm>
#include <cctype>

#include "probe/discovery/egress_log.hpp"
#include "probe/discovery/traffic_counters.hpp"
#include "probe/engine/attempt_result.hpp"
#include "probe/engine/timeout.hpp"
#include "probe/transport/http.hpp"
#include "probe/transport/http_auth.hpp"
#include "probe/transport/resolver.hpp"
#include "probe/transport/sockets.hpp"
#include "probe/transport/socks.hpp"

namespace canary {
namespace {

std::atomic<bool>* squid_flag = nullptr;

// Another client may understand a proxy URL that we cannot, so that is `untested` and no refusal.
void require_readable(const Url& proxy) {
  if (proxy.scheme != "http" && proxy.scheme != "https" && !proxy.is_socks())
    throw not_tried(UntestedCause::proxy_setting, "the proxy's scheme is not known");
  const auto plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("._:%-").find(letter) != std::string_view::npos;
  };
  const auto port = ":" + std::to_string(proxy.port);
  const auto& authority = proxy.authority;
  const bool bad_port = authority.find(':') != std::string::npos && !authority.ends_with(']') &&
                        !authority.ends_with(':') && !authority.ends_with(port);
  if (proxy.host.empty() || bad_port || !std::ranges::all_of(proxy.host, plain))
    throw not_tried(UntestedCause::proxy_setting, "cannot read the proxy's URL");
}

ByteStream connect_to(const Url& service) {
  if (!service.is_unix_socket()) return dial(service.host, service.port);
  ByteStream stream(connect_to_path(service.path));
  // Many servers just wait when they get a protocol that is not theirs.
  if (!service.is_unnamed) note_connection();
  return stream;
}

ByteStream http_tunnel(const Url& proxy, const Url& target, const std::string& host_header) {
  const auto authority = target.host_and_port();
  auto stream = dial_proxy(proxy);
  stream.write("CONNECT " + authority +
               " HTTP/1.1\r\nHost: " + (host_header.empty() ? authority : host_header) + "\r\n" +
               proxy_authorization(proxy, "CONNECT", authority) + "\r\n");
  const auto head = stream.read_head();
  note_proxy_reply(proxy, Relay::Kind::tunnel, head);
  check_login_challenge(proxy, head);
  const int status = status_in(head);
  // A web server may answer 501 to any CONNECT.
  const bool has_tried = is_server_error(status) && (status != 501 || !proxy.is_unnamed);
  if (has_tried) note_proxy_failure(target.host);
  if (status / 100 != 2) {
    throw AttemptEnded{.outcome = Outcome::blocked,
                       .detail = "the proxy refused, with HTTP " + std::to_string(status),
                       .was_admitted = has_tried};
  }
  // A web server may answer 200 to anything.
  if (!proxy.is_unnamed) note_grant(target.host, Grant::by_gateway);
  return stream;
}

}  // namespace

void watch_for_squid(std::atomic<bool>& flag) { squid_flag = &flag; }

void note_proxy_reply(const Url& proxy, Relay::Kind kind, const std::string& head) {
  if (status_in(head) != 0) note_relay(kind, proxy);
  if (squid_flag != nullptr &&
      (header_in(head, "x-squid-error") ||
       header_in(head, "via").value_or("").find("(squid") != std::string::npos))
    *squid_flag = true;
}

ByteStream dial(const std::string& host, std::uint16_t port, bool only_v6) {
  return ByteStream(connect_to_any(addresses_of(host, only_v6), port));
}

ByteStream dial(const Url& service) {
  auto stream = connect_to(service);
  if (service.scheme == "https") stream.start_tls(service.host);
  return stream;
}

ByteStream dial_proxy(const Url& proxy) {
  require_readable(proxy);
  // A busy proxy drops SYNs, and one that starts on demand holds them.
  if (!proxy.is_unnamed && !proxy.is_guess) expect_an_answer(Awaited::proxy);
  auto stream = connect_to(proxy);
  if (!proxy.is_unnamed) {
    note_possible_egress();
    note_proxy_at(stream.socket());
  }
  if (proxy.scheme == "https") stream.start_tls(proxy.host);
  if (!proxy.is_guess) use_proxy_timeout();
  return stream;
}

ByteStream tunnel(const Url& proxy, const Url& target, const TunnelOptions& options) {
  auto stream = proxy.is_socks() ? socks_tunnel(proxy, target, options.address_as_name)
                                 : with_login(proxy, [&](const Url& one) {
                                     return http_tunnel(one, target, options.host_header);
                                   });
  use_proxy_timeout();
  return stream;
}

}  // namespace canary
