#include "probe/methods/single_request.hpp"

#include "common/base/address.hpp"
#include "common/base/bytes.hpp"
#include "common/base/dns_question.hpp"
#include "common/base/text.hpp"
#include "common/model/report/reply_fingerprint.hpp"
#include "probe/discovery/egress_log.hpp"
#include "probe/engine/timeout.hpp"
#include "probe/transport/dns_datagram.hpp"
#include "probe/transport/http.hpp"
#include "probe/transport/http2.hpp"
#include "probe/transport/proxy.hpp"
#include "probe/transport/socks.hpp"

namespace canary {
namespace {

using namespace std::string_literals;

constexpr std::size_t dns_header_bytes = 12;

Url destination_of(const ProbeRequest& request) {
  return {.host = replaced(request.address, nul_placeholder, "\0"s), .port = request.port};
}

ByteStream open_stream(const ProbeRequest& request, const Url* proxy, const std::string& name) {
  const bool is_transparent = request.via == Via::host_proxies && request.protocol.empty();
  auto stream = proxy == nullptr ? dial(request.address, request.port)
                : is_transparent ? dial(*proxy)
                : request.form == RequestForm::forward
                    ? dial_proxy(*proxy)
                    : tunnel(*proxy, destination_of(request),
                             {.host_header = request.variation == Variation::connect ? name : "",
                              .address_as_name = request.variation == Variation::as_name});
  if (request.form != RequestForm::request && request.form != RequestForm::forward)
    use_normal_timeout();
  if (request.server_name)
    stream.start_tls(*request.server_name, request.form == RequestForm::dns_https);
  return stream;
}

void send_http_request(const ProbeRequest& request, const Url* proxy, const std::string& name,
                       const Reporter& report) {
  auto stream = open_stream(request, proxy, name);
  const bool forwarded = request.form == RequestForm::forward;
  const auto send = [&](const std::string& verb, const std::string& target,
                        const std::string& rest) {
    stream.write(verb + " " + target + " HTTP/1.1\r\nHost: " + rest +
                 (forwarded ? proxy_authorization(*proxy, verb, target) : "") + "\r\n");
    auto head = stream.read_head();
    if (forwarded) note_proxy_reply(*proxy, Relay::Kind::forward, head);
    if (forwarded) check_login_challenge(*proxy, head);
    return head;
  };
  if (request.variation == Variation::first)
    send("HEAD", (forwarded ? "http://" + name : "") + "/", name + "\r\n");
  std::string headers;
  if (request.variation == Variation::header) headers += "X-Forwarded-Host: " + name + "\r\n";
  if (request.variation == Variation::upgrade) headers += "Upgrade: websocket\r\n";
  const auto* connection = request.variation == Variation::upgrade ? "Upgrade" : "close";
  if (request.verb.starts_with('P')) headers += "Content-Length: 0\r\n";
  const auto head =
      send(request.verb, request.target,
           request.host + "\r\nUser-Agent: canary-probe\r\nConnection: " + connection + "\r\n" +
               headers);
  use_normal_timeout();
  if (const int status = status_in(head); status == 0 || status >= 400) return;
  report(Outcome::sent, "");
  if (has_receipt(stream, head)) report(Outcome::receipt, "");
}

// RFC 8484. Some servers speak only HTTP/2.
std::string exchange_by_doh(ByteStream& stream, const std::string& question,
                            const ProbeRequest& request) {
  const auto host = destination_of(request).host_and_port();
  const HeaderField fields[] = {
      {":method", "POST"},
      {":scheme", "https"},
      {":authority", request.port == 443 ? host.substr(0, host.rfind(':')) : host},
      {":path", request.target},
      {"content-type", "application/dns-message"},
      {"accept", "application/dns-message"},
      {"content-length", std::to_string(question.size())}};
  if (stream.speaks_http2()) return exchange_by_http2(stream, fields, question);
  auto head = "POST " + request.target +
              " HTTP/1.1\r\nConnection: close\r\nHost: " + fields[2].second + "\r\n";
  for (const auto& [name, value] : fields) {
    if (!name.starts_with(':')) head += name + ": " + value + "\r\n";
  }
  stream.write(head + "\r\n" + question);
  std::string received;
  while (received.size() < max_reply_bytes &&
         received.find(question.substr(dns_header_bytes)) == received.npos) {
    const auto more = stream.read_some();
    if (more.empty()) break;
    received += more;
  }
  return received;
}

// Returns the reply in whatever wraps it. A DNS answer repeats the question just after its header,
// which is how the caller finds it.
std::string exchange_dns(const ProbeRequest& request, const Url* proxy,
                         const std::string& question) {
  if (request.form == RequestForm::dns_udp && proxy == nullptr)
    return exchange_datagram(request.address, request.port, question);
  if (request.form == RequestForm::dns_udp)
    return relay_datagram(*proxy, destination_of(request), question);
  auto stream = open_stream(request, proxy, "");
  if (request.form == RequestForm::dns_tcp) {
    std::string length;
    put_number(length, question.size(), 2);
    stream.write(length + question);
    return stream.read(to_number(stream.read(2)));
  }
  return exchange_by_doh(stream, question, request);
}

void send_dns_query(const ProbeRequest& request, const Url* proxy, const std::string& listener,
                    const Reporter& report) {
  const auto question = dns_question(request.payload, request.verb, false);
  const auto received = exchange_dns(request, proxy, question);
  const auto at = received.find(question.substr(dns_header_bytes), dns_header_bytes);
  if (at == std::string::npos) return;
  const auto reply = read_dns_reply(received.substr(at - dns_header_bytes));
  if (reply) note_query(request.address, QueryEvent::taken);
  if (reply && proxy == nullptr && !request.server_name)
    note_resolver(request.address, request.port, request.form == RequestForm::dns_tcp);
  note_reply(request.payload, received.substr(at - dns_header_bytes));
  if (!reply || reply->rcode != 0) return;
  const auto ours = Address::parse_ip(listener);
  const bool from_us = ours && reply->answers > 0 &&
                       received.find("\0\4"s.append(ours->ip_bytes()), at) != std::string::npos;
  report(from_us ? Outcome::reached : Outcome::sent, "");
}

}  // namespace

bool can_carry(const Intermediary& intermediary, const ProbeRequest& request) {
  if (intermediary.via != request.via) return false;
  if (intermediary.via == Via::host_proxies && request.protocol.empty())
    return request.port == 0 || request.port == intermediary.url.port;
  if (intermediary.via == Via::registries)
    return request.protocol.empty() || request.protocol == intermediary.protocol;
  if (intermediary.via != Via::proxies) return intermediary.url.scheme != "ssh";
  if (request.form == RequestForm::dns_udp) return intermediary.url.scheme == "socks5h";
  return intermediary.url.is_socks() ? request.form != RequestForm::forward
                                     : request.variation != Variation::as_name;
}

void send_probe_request(const ProbeRequest& request, const Url* proxy, const std::string& name,
                        const std::string& listener, const Reporter& report) {
  if (request.is_query()) return send_dns_query(request, proxy, listener, report);
  if (request.form == RequestForm::request) return send_http_request(request, proxy, name, report);
  if (request.form == RequestForm::forward)
    return with_login(*proxy,
                      [&](const Url& one) { send_http_request(request, &one, name, report); });
  auto stream = open_stream(request, proxy, name);
  stream.write(request.payload + "\r\n");
  report(Outcome::sent, "");
  stream.read(1);  // a relay may drop unsent bytes if its client closes first
}

}  // namespace canary
