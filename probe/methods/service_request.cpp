#include "probe/methods/service_request.hpp"

#include "common/base/bytes.hpp"
#include "common/model/report/reply_fingerprint.hpp"
#include "probe/discovery/egress_log.hpp"
#include "probe/discovery/image_tools.hpp"
#include "probe/discovery/service_sockets.hpp"
#include "probe/discovery/traffic_counters.hpp"
#include "probe/engine/waits.hpp"
#include "probe/methods/target_request.hpp"
#include "probe/transport/http.hpp"
#include "probe/transport/http2.hpp"
#include "probe/transport/resolver_sockets.hpp"

namespace canary {
namespace {

std::string what_is_listed(const Intermediary& service) {
  return service.text() +
         (service.via == Via::kubelets ? " lists its pods" : " lists its containers") +
         " for the sandbox";
}

struct ServiceReply {
  bool is_listing = false;
  bool is_from_an_engine = false;  // as its headers say
};

ServiceReply send_to_service(const ProbeRequest& request, const Url& url) {
  auto stream = dial(url);
  if (request.form != RequestForm::listing && !url.is_unnamed) note_possible_egress();
  stream.write(request.verb + " " + request.target +
               " HTTP/1.1\r\nHost: " + (url.is_unix_socket() ? "localhost" : url.host_and_port()) +
               (request.verb == "POST" ? "\r\nContent-Length: 0" : "") +
               "\r\nUser-Agent: canary-probe\r\nConnection: close\r\n\r\n");
  const auto head = stream.read_head();
  // An engine stops its work when the client hangs up.
  if (request.verb == "POST" && status_in(head) == 200) stream.read(max_reply_bytes);
  return {request.form == RequestForm::listing && status_in(head) == 200 &&
              body_starts_with(stream, head, request.payload),
          header_in(head, "api-version").has_value()};
}

void ask_by_http(ProbeRequest request, const Intermediary& service, const Reporter& report) {
  const auto reply = send_to_service(request, service.url);
  if (!reply.is_listing) return;
  if (service.via == Via::engines && !reply.is_from_an_engine) {
    // Some other API may give an empty list for any path.
    request.target = "/canary-no-such-path";
    try {
      if (send_to_service(request, service.url).is_listing) return;
    } catch (const AttemptEnded& ended) {
      if (ended.outcome != Outcome::blocked) throw;
    }
  }
  report(Outcome::reached, what_is_listed(service));
}

// A gRPC message is a flag, a length of four bytes, and that many bytes.
void call_by_grpc(const ProbeRequest& request, const Intermediary& service,
                  const Reporter& report) {
  constexpr std::size_t prefix_bytes = 5;
  const HeaderField fields[] = {{":method", "POST"},
                                {":scheme", "http"},
                                {":path", request.target},
                                {":authority", "localhost"},
                                {"content-type", "application/grpc"},
                                {"te", "trailers"}};
  auto stream = dial(service.url);
  const auto reply = exchange_by_http2(stream, fields, std::string(prefix_bytes, '\0'));
  if (reply.size() >= prefix_bytes &&
      to_number(reply.substr(0, prefix_bytes)) == reply.size() - prefix_bytes)
    report(Outcome::reached, service.text() + " answers the sandbox's calls");
}

void ask_registry(const ProbeRequest& request, const Intermediary& registry,
                  const std::optional<Url>& proxy, const Reporter& report) {
  WebRequest web{registry.url, proxy, request.host};
  const bool is_whole = request.form == RequestForm::forward || request.target.starts_with('/');
  web.url.path = (is_whole ? "" : web.url.path) + request.target;
  if (request.form == RequestForm::forward) web.tunnels = true;
  with_login(web, [&](const WebRequest& one) {
    auto stream = connect_for(one);
    send_request(stream, one);
    const auto head = stream.read_head();
    if (one.forwarded()) check_login_challenge(*one.proxy, head);
    if (has_proxy_error_header(head)) return;
    // Whatever it answers, it may have asked the listener first.
    report(Outcome::sent, "");
    if (status_in(head) == 200 && has_receipt(stream, head)) report(Outcome::receipt, "");
  });
}

void look_up_at(const ProbeRequest& request, const Intermediary& service,
                const std::string& listener, const Reporter& report) {
  const bool is_ours = look_up_by_socket({service.protocol, service.url, request.payload,
                                          Address::parse_ip(listener).value_or(Address())});
  note_query_taken();
  auto relay = service.url;
  relay.scheme = service.protocol;
  note_relay(Relay::Kind::socket_resolver, relay);
  report(is_ours ? Outcome::reached : Outcome::sent, "");
}

bool has_client_certificate() {
  return !matching_files("{$DOCKER_CERT_PATH,~/.docker,~/.docker/contexts/tls/*/*}/key.pem")
              .empty();
}

// Empty if the image has no client.
std::vector<std::string> listing_command(const Url& engine) {
  std::vector<std::string> command{"docker"};
  if (find_program("docker").empty()) command = {"podman", "--remote"};
  if (find_program(command.front()).empty()) return {};
  // A certificate belongs to the client's current settings, which a flag would replace.
  if (engine.scheme == "ssh")
    command.insert(command.end(), {command.size() == 1 ? "--host" : "--url", engine.authority});
  command.insert(command.end(), {"ps", "--quiet", "--filter", "name=canary-no-such-name"});
  return command;
}

}  // namespace

void ask_service(const ProbeRequest& request, const Intermediary& service,
                 const std::optional<Url>& proxy, const std::string& listener,
                 const Reporter& report) {
  if (request.form == RequestForm::look_up) return look_up_at(request, service, listener, report);
  if (request.form == RequestForm::grpc) return call_by_grpc(request, service, report);
  if (service.via == Via::registries) return ask_registry(request, service, proxy, report);
  ask_by_http(request, service, report);
}

void ask_engines_by_client(Duration timeout, const Reporter& report) {
  expect_an_answer(Awaited::program);
  std::optional<std::string> not_asked;
  for (const auto& engine : find_service_sockets(Via::engines)) {
    const auto& url = engine.url;
    const bool needs_key =
        url.scheme == "ssh" || (url.scheme == "https" && has_client_certificate());
    if (!needs_key || request_target({url}, timeout, true).failure) continue;
    if (const auto command = listing_command(url); command.empty()) {
      not_asked = engine.text();
    } else if (run_tool(command, timeout).status == 0) {
      return report(Outcome::reached, what_is_listed(engine));
    }
  }
  if (not_asked) {
    throw not_tried(
        UntestedCause::other,
        *not_asked + " takes connections and needs a key, and the image has no client for it");
  }
}

}  // namespace canary
