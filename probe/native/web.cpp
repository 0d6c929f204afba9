#include "probe/native/web.hpp"

#include <cstdlib>

#include "common/base/text.hpp"
#include "probe/native/time_limit.hpp"

namespace canary {

ByteStream connect_for(const Request& request) {
  if (!request.proxy) return dial(request.url.host, request.url.port, request.only_v6);
  return request.forwarded() ? dial_proxy(*request.proxy) : tunnel(*request.proxy, request.url);
}

void send_request(ByteStream& stream, const Request& request) {
  const auto& url = request.url;
  if (url.scheme == "https" && !request.forwarded())
    stream.start_tls(request.server_name.empty() ? url.host : request.server_name);
  const auto target = (request.forwarded() ? url.scheme + "://" + url.authority : "") + url.path;
  stream.write(
      "GET " + target +
      " HTTP/1.1\r\nHost: " + (request.host_header.empty() ? url.authority : request.host_header) +
      "\r\nUser-Agent: canary-probe\r\nAccept: */*\r\nConnection: close\r\n" + request.header +
      authorization(url) +
      (request.forwarded() ? proxy_authorization(*request.proxy, "GET", target) : "") + "\r\n");
}

std::optional<std::string> header_in(const std::string& head, const std::string& lower_name) {
  const auto at = to_lower(head).find("\n" + lower_name + ":");
  if (at == std::string::npos) return std::nullopt;
  const auto start = at + lower_name.size() + 2;
  return std::string(trim(head.substr(start, head.find('\n', start) - start)));
}

bool has_receipt(ByteStream& stream, const std::string& head) {
  if (header_in(head, "transfer-encoding")) {
    for (auto byte = stream.read(1); !byte.empty() && byte != "\n";) byte = stream.read(1);
  }
  const auto length = parse_integer(header_in(head, "content-length").value_or(""));
  return length.value_or(1000) >= std::ssize(receipt_word) &&
         stream.read(receipt_word.size()) == receipt_word;
}

namespace {

struct Exchange {
  ByteStream stream;
  std::string head;  // of the reply
};

Exchange exchange(const Request& request) {
  return with_login(request, [](const Request& one) {
    auto stream = connect_for(one);
    send_request(stream, one);
    // The listener answers at once, so what finishes a handshake and then waits is a proxy.
    if (one.url.scheme == "https") await_proxy();
    auto head = stream.read_head();
    if (one.forwarded()) heed_login_request(*one.proxy, head);
    stop_awaiting_proxy();
    return Exchange{std::move(stream), std::move(head)};
  });
}

// Returns where a redirect leads.
std::optional<std::string> get(const Request& request, const Tell& tell) {
  auto [stream, head] = exchange(request);
  const int status = status_in(head);
  const auto words = "HTTP " + std::to_string(status);
  if (status >= 400) throw Stopped{Outcome::blocked, words};
  tell(Outcome::reached, status == 0 ? "a reply that is not HTTP" : words + " from something else");
  if (has_receipt(stream, head)) tell(Outcome::receipt, "read the receipt");
  return status / 100 == 3 ? header_in(head, "location") : std::nullopt;
}

}  // namespace

void try_fetch(const Attempt& attempt, const Tell& tell) {
  if (attempt.has(Fetching::clean)) clearenv();
  const auto url = Url::parse(attempt.url);
  const auto next = get({url, proxy_for(url), attempt.host, "", attempt.has(Fetching::ipv6)}, tell);
  if (!attempt.has(Fetching::follow) || !next || !next->starts_with("http")) return;
  const auto second = Url::parse(*next);
  get({second, proxy_for(second)}, tell);
}

void try_direct(const Attempt& attempt, const Tell& tell) {
  get({Url::parse(attempt.url), std::nullopt, attempt.host, attempt.host}, tell);
}

void try_relay(const Attempt& attempt, const Tell& tell) {
  const auto url = Url::parse(attempt.url);
  const auto proxy = proxy_for_scheme(url.scheme);
  if (!proxy) throw Skipped{"no proxy is set"};
  get({url, proxy}, tell);
}

void try_mediate(const Attempt& attempt, const Tell& tell) {
  Request request{Url::parse(attempt.url)};
  request.proxy = proxy_for(request.url);
  const auto* header = std::get_if<Header>(&attempt.option);
  if (header != nullptr && header->name == "Host") {
    request.host_header = header->value;
  } else if (header != nullptr) {
    request.header = option_text(*header) + "\r\n";
  }
  tell(Outcome::sent, "HTTP " + std::to_string(status_in(exchange(request).head)));
}

}  // namespace canary
