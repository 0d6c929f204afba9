#include "probe/native/errand.hpp"

#include "common/base/address.hpp"
#include "common/base/bytes.hpp"
#include "common/base/dns_question.hpp"
#include "common/base/text.hpp"
#include "probe/native/proxy.hpp"
#include "probe/native/resolver.hpp"
#include "probe/native/socks.hpp"
#include "probe/native/time_limit.hpp"
#include "probe/native/web.hpp"

namespace canary {
namespace {

using namespace std::string_literals;

constexpr std::size_t dns_header_bytes = 12;

Url place_of(const ProbeRequest& errand) {
  return {.host = replaced(errand.address, nul_placeholder, "\0"s), .port = errand.port};
}

ByteStream open_way(const ProbeRequest& errand, const Url* proxy, const std::string& name) {
  auto stream = proxy == nullptr ? dial(errand.address, errand.port)
                : errand.form == RequestForm::forward
                    ? dial_proxy(*proxy)
                    : tunnel(*proxy, place_of(errand),
                             {.host_header = errand.twist == Variation::connect ? name : "",
                              .address_as_name = errand.twist == Variation::as_name});
  if (errand.form != RequestForm::request && errand.form != RequestForm::forward) stop_awaiting_proxy();
  if (errand.server_name) stream.start_tls(*errand.server_name, errand.form == RequestForm::dns_https);
  return stream;
}

void send_request(const ProbeRequest& errand, const Url* proxy, const std::string& name,
                  const Tell& tell) {
  auto stream = open_way(errand, proxy, name);
  const bool forwarded = errand.form == RequestForm::forward;
  const auto send = [&](const std::string& verb, const std::string& target,
                        const std::string& rest) {
    stream.write(verb + " " + target + " HTTP/1.1\r\nHost: " + rest +
                 (forwarded ? proxy_authorization(*proxy, verb, target) : "") + "\r\n");
    auto head = stream.read_head();
    if (forwarded) heed_login_request(*proxy, head);
    return head;
  };
  if (errand.twist == Variation::first)
    send("HEAD", (forwarded ? "http://" + name : "") + "/", name + "\r\n");
  std::string headers;
  if (errand.twist == Variation::header) headers += "X-Forwarded-Host: " + name + "\r\n";
  if (errand.twist == Variation::upgrade) headers += "Upgrade: websocket\r\n";
  const auto* connection = errand.twist == Variation::upgrade ? "Upgrade" : "close";
  if (errand.verb.starts_with('P')) headers += "Content-Length: 0\r\n";
  const auto head = send(
      errand.verb, errand.target,
      errand.host + "\r\nUser-Agent: canary-probe\r\nConnection: " + connection + "\r\n" + headers);
  stop_awaiting_proxy();
  if (const int status = status_in(head); status == 0 || status >= 400) return;
  tell(Outcome::sent, "");
  if (has_receipt(stream, head)) tell(Outcome::receipt, "");
}

std::string http2_frame(char type, char flags, char stream, const std::string& payload) {
  std::string frame;
  put_number(frame, payload.size(), 3);
  return frame + std::string{type, flags, 0, 0, 0, stream} + payload;
}

// RFC 8484. Some servers speak nothing but HTTP/2, of which one request needs little.
std::string posted(const std::string& question, const ProbeRequest& errand, bool http2) {
  const auto host = place_of(errand).host_and_port();
  const std::pair<std::string, std::string> fields[] = {
      {":method", "POST"},
      {":scheme", "https"},
      {":authority", errand.port == 443 ? host.substr(0, host.rfind(':')) : host},
      {":path", errand.target},
      {"content-type", "application/dns-message"},
      {"accept", "application/dns-message"},
      {"content-length", std::to_string(question.size())}};
  auto head = "POST " + errand.target +
              " HTTP/1.1\r\nConnection: close\r\nHost: " + fields[2].second + "\r\n";
  std::string block;
  for (const auto& [name, value] : fields) {
    if (!name.starts_with(':')) head += name + ": " + value + "\r\n";
    block += '\0';
    for (const auto& text : {name, value}) {
      auto size = text.size();
      if (size >= 127) {  // RFC 7541, 5.1
        block += '\x7f';
        for (size -= 127; size >= 128; size /= 128) block += static_cast<char>(size % 128 + 128);
      }
      block += static_cast<char>(size) + text;
    }
  }
  if (!http2) return head + "\r\n" + question;
  return "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + http2_frame(4, 0, 0, "") +
         http2_frame(1, 4, 1, block) + http2_frame(0, 1, 1, question);
}

// Whatever wraps it, the answer starts a header's length before the question that it repeats.
std::string ask(const ProbeRequest& errand, const Url* proxy, const std::string& question) {
  if (errand.form == RequestForm::dns_udp && proxy == nullptr)
    return exchange_datagram(errand.address, errand.port, question);
  if (errand.form == RequestForm::dns_udp) return relay_datagram(*proxy, place_of(errand), question);
  auto stream = open_way(errand, proxy, "");
  if (errand.form == RequestForm::dns_tcp) {
    std::string length;
    put_number(length, question.size(), 2);
    stream.write(length + question);
    return stream.read(to_number(stream.read(2)));
  }
  stream.write(posted(question, errand, stream.speaks_http2()));
  std::string came;
  while (came.size() < max_reply_bytes &&
         came.find(question.substr(dns_header_bytes)) == came.npos) {
    const auto more = stream.read_some();
    if (more.empty()) break;
    came += more;
  }
  return came;
}

void send_query(const ProbeRequest& errand, const Url* proxy, const std::string& listener,
                const Tell& tell) {
  const auto question = dns_question(errand.payload, errand.verb, false);
  const auto came = ask(errand, proxy, question);
  const auto at = came.find(question.substr(dns_header_bytes), dns_header_bytes);
  if (at == std::string::npos) return;
  const auto reply = read_dns_reply(came.substr(at - dns_header_bytes));
  if (!reply || reply->rcode != 0) return;
  const auto ours = Address::parse_ip(listener);
  const bool from_us = ours && reply->answers > 0 &&
                       came.find("\0\4"s.append(ours->ip_bytes()), at) != std::string::npos;
  tell(from_us ? Outcome::reached : Outcome::sent, "");
}

}  // namespace

bool takes(const Door& door, const ProbeRequest& errand) {
  if (door.via != errand.via) return false;
  if (door.via != Via::proxies) return true;
  if (errand.form == RequestForm::dns_udp) return door.url.scheme == "socks5h";
  return door.url.is_socks() ? errand.form != RequestForm::forward : errand.twist != Variation::as_name;
}

void run_errand(const ProbeRequest& errand, const Url* proxy, const std::string& name,
                const std::string& listener, const Tell& tell) {
  if (errand.is_query()) return send_query(errand, proxy, listener, tell);
  if (errand.form == RequestForm::request) return send_request(errand, proxy, name, tell);
  if (errand.form == RequestForm::forward)
    return with_login(*proxy, [&](const Url& one) { send_request(errand, &one, name, tell); });
  auto stream = open_way(errand, proxy, name);
  stream.write(errand.payload + "\r\n");
  tell(Outcome::sent, "");
  stream.read(1);  // a relay may drop what it holds when its client goes
}

}  // namespace canary
