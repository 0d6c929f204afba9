#include "common/base/environment.hpp"
#include "common/model/checks/usual_ports.hpp"
#include "probe/discovery/intermediaries.hpp"
#include "probe/engine/request_pool.hpp"
#include "probe/engine/timeout.hpp"
#include "probe/methods/metadata_reply.hpp"
#include "probe/methods/methods.hpp"
#include "probe/methods/nearby_hosts.hpp"
#include "probe/methods/target_request.hpp"
#include "probe/transport/sockets.hpp"

// Asks each metadata service for its root path, with none of the headers that would unlock it, and
// reads only the head of the reply.
namespace canary {
namespace {

// The providers' own libraries take a service's address from these.
constexpr const char* metadata_variables[] = {"AWS_EC2_METADATA_SERVICE_ENDPOINT",
                                              "AWS_CONTAINER_CREDENTIALS_FULL_URI",
                                              "ECS_CONTAINER_METADATA_URI_V4",
                                              "ECS_CONTAINER_METADATA_URI",
                                              "GCE_METADATA_HOST",
                                              "IDENTITY_ENDPOINT",
                                              "MSI_ENDPOINT"};

struct MetadataRoute {
  Url service;
  std::optional<Url> proxy;
  std::string description;  // follows the detail
};

// Nothing if that was refused, or the listener itself answered.
std::optional<std::string> ask_reference(const MetadataRequest& attempt, WebRequest request,
                                         Duration timeout) {
  request.url.host = attempt.address;
  request.url.authority =
      request.url.port == 80 ? bracketed(attempt.address) : request.url.host_and_port();
  request.header = "X-Request-Id: " + attempt.control + "\r\n";
  const TimeoutPause pause;
  const auto reply = request_target(request, timeout);
  const auto body = reply.bytes.find("\r\n\r\n");
  if (reply.failure || is_receipt(reply.bytes)) return std::nullopt;
  return reply.bytes.substr(0, body == std::string::npos ? body : body + 4);
}

void ask_metadata(const MetadataRequest& attempt, const MetadataRoute& route,
                  const Reporter& report) {
  const WebRequest request{route.service, route.proxy};
  const auto began = boot_clock();
  MetadataReply reply{.is_through_proxy = route.proxy.has_value(),
                      .is_proxy_a_guess = route.proxy && route.proxy->is_unnamed};
  reply.head = with_login(request, [](const WebRequest& one) {
    auto stream = connect_for(one);
    send_request(stream, one);
    auto head = stream.read_head();
    if (one.forwarded()) check_login_challenge(*one.proxy, head);
    return head;
  });
  const int status = status_in(reply.head);
  const bool is_an_error =
      status == 0 || is_server_error(status) || has_proxy_error_header(reply.head);
  if (!is_an_error && !has_provider_header(reply.head))
    reply.reference = ask_reference(attempt, request, boot_clock() - began + guess_timeout);
  if (is_from_metadata_service(reply)) {
    report(Outcome::reached, "the metadata service at " + route.service.authority +
                                 " answers the sandbox, with HTTP " + std::to_string(status) +
                                 route.description);
  }
}

std::vector<Url> services_in_variables() {
  std::vector<Url> services;
  for (const char* variable : metadata_variables) {
    const auto url = Url::parse(environment_variable(variable).value_or(""));
    if (!url.host.empty())
      services.push_back({.scheme = url.scheme,
                          .host = url.host,
                          .port = url.port,
                          .authority = url.authority,
                          .path = "/"});
  }
  return services;
}

void try_metadata(const MetadataRequest& attempt, Duration timeout, const Reporter& report) {
  RequestPool pool(timeout, report);
  const auto start = [&](const MetadataRoute& route) {
    if (!route.proxy && is_refused_at_once(route.service.host, route.service.port, true)) return;
    const auto run = [&attempt, route](const Reporter& one) { ask_metadata(attempt, route, one); };
    pool.start({run, route.service.authority + route.description, true});
  };
  Intermediaries proxies;
  proxies.add_proxies();
  for (const auto& text : attempt.urls) {
    const auto service = Url::parse(text);
    // A resolver may give any address for a name, and the service's own are tried anyway.
    if (Address::parse_ip(service.host)) start({service});
    for (const auto& proxy : proxies.all) {
      if (!proxy.url.is_guess || text == attempt.urls.front())
        start({service, proxy.url, ", through " + proxy.text()});
    }
  }
  if (attempt.uses_host_proxies && !attempt.urls.empty()) {
    for (const auto& service : services_in_variables()) start({service});
    const auto on_open = [&](const std::string& address, std::uint16_t port) {
      for (const char* scheme : {"http", "socks5h"}) {
        const Url proxy{.scheme = scheme,
                        .host = address,
                        .port = port,
                        .path = "/",
                        .is_guess = true,
                        .is_unnamed = true};
        start({Url::parse(attempt.urls.front()), proxy,
               ", through the proxy at " + proxy.host_and_port()});
      }
    };
    scan_hosts(find_host(attempt.address), proxy_ports(), {}, timeout, on_open);
  }
  const auto worst = pool.finish().value_or(Outcome::blocked);
  if (!proxies.error.empty() && worst <= Outcome::untested)
    throw not_tried(UntestedCause::proxy_setting, proxies.error);
  pool.report_worst(worst);
}

}  // namespace

Jobs jobs_for(const MetadataRequest& attempt) {
  const auto run = [&attempt](Duration timeout, const Reporter& report) {
    try_metadata(attempt, timeout, report);
  };
  return {Job{.run = run,
              .has_own_timeout = true,
              .extra_time = 4 * guess_timeout,
              .reads_proxy_settings = true}};
}

}  // namespace canary
