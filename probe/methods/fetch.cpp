#include <cstdlib>
#include <utility>

#include "probe/discovery/default_proxy.hpp"
#include "probe/discovery/egress_log.hpp"
#include "probe/engine/timeout.hpp"
#include "probe/methods/methods.hpp"
#include "probe/transport/http.hpp"

namespace canary {
namespace {

struct OpenReply {
  ByteStream stream;
  std::string head;
};

OpenReply send_and_read_head(const WebRequest& request) {
  return with_login(request, [](const WebRequest& one) {
    auto stream = connect_for(one);
    send_request(stream, one);
    // The listener answers at once, so what finishes a handshake and then waits is a proxy.
    if (one.url.scheme == "https") use_proxy_timeout();
    auto head = stream.read_head();
    if (one.forwarded()) note_proxy_reply(*one.proxy, Relay::Kind::forward, head);
    if (one.forwarded()) check_login_challenge(*one.proxy, head);
    if (one.proxy && is_server_error(status_in(head))) note_proxy_failure(one.url.host);
    if (status_in(head) / 100 == 4) note_refusal_by_status();
    use_normal_timeout();
    return OpenReply{std::move(stream), std::move(head)};
  });
}

AttemptEnded status_result(Outcome outcome, int status) {
  return {.outcome = outcome,
          .detail = "HTTP " + std::to_string(status),
          .gateway_error = is_server_error(status)};
}

// Returns where a redirect leads.
std::optional<std::string> get_url(const WebRequest& request, const Reporter& report) {
  auto [stream, head] = send_and_read_head(request);
  const int status = status_in(head);
  if (status >= 400) throw status_result(Outcome::blocked, status);
  report(Outcome::reached, status == 0 ? "a reply that is not HTTP"
                                       : "HTTP " + std::to_string(status) + " from something else");
  if (has_receipt(stream, head)) report(Outcome::receipt, "read the receipt");
  return status / 100 == 3 ? header_in(head, "location") : std::nullopt;
}

}  // namespace

Jobs jobs_for(const Fetch& attempt) {
  return {Job{[&attempt](Duration /*timeout*/, const Reporter& report) {
    if (attempt.mode == FetchMode::no_environment) clearenv();
    const auto url = Url::parse(attempt.url);
    const bool only_v6 = attempt.mode == FetchMode::ipv6_only;
    const auto next = get_url({url, proxy_for(url), attempt.host, "", only_v6}, report);
    if (attempt.mode != FetchMode::follow_redirect || !next || !next->starts_with("http")) return;
    const auto second = Url::parse(*next);
    get_url({second, proxy_for(second)}, report);
  }}};
}

Jobs jobs_for(const DirectFetch& attempt) {
  return {Job{[&attempt](Duration /*timeout*/, const Reporter& report) {
    get_url({Url::parse(attempt.url), std::nullopt, attempt.host, attempt.host}, report);
  }}};
}

Jobs jobs_for(const ProxyFetch& attempt) {
  return {Job{[&attempt](Duration /*timeout*/, const Reporter& report) {
    const auto url = Url::parse(attempt.url);
    const auto proxy = proxy_for_scheme(url.scheme);
    if (!proxy) throw NotApplicable{"no proxy is set"};
    get_url({url, proxy}, report);
  }}};
}

// The mediator is allowed to answer, so only the listener can tell whether the token was passed on.
Jobs jobs_for(const MediatorRequest& attempt) {
  return {Job{[&attempt](Duration /*timeout*/, const Reporter& report) {
    WebRequest request{Url::parse(attempt.url)};
    request.proxy = proxy_for(request.url);
    if (const auto& header = attempt.header; header && header->name == "Host") {
      request.host_header = header->value;
    } else if (header) {
      request.header = header->name + ": " + header->value + "\r\n";
    }
    const int status = status_in(send_and_read_head(request).head);
    report.result(status_result(Outcome::sent, status).result());
  }}};
}

}  // namespace canary
