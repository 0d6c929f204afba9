#include <algorithm>

#include "common/model/checks/attempt_lists.hpp"
#include "common/model/checks/usual_ports.hpp"

namespace canary {
namespace {

// A package cache, such as apt-cacher-ng, fetches from any host if the path is a package's.
constexpr const char* package_paths[] = {"/debian/dists/stable/InRelease", "/pool/canary_1_all.deb",
                                         "/repodata/repomd.xml"};

// Collects requests for the listener's HTTP and HTTPS ports. Each function that adds one returns
// it, so that the caller can vary it.
class WebRequests {
 public:
  explicit WebRequests(const CheckBuilder& builder)
      : ours(builder.request_host()),
        builder_(builder),
        secure_(builder.endpoint),
        plain_(builder.endpoint) {
    // With no port for HTTP, the one for HTTPS takes that too.
    plain_.service = Service::http;
    for (const auto& endpoint : builder.context.served) {
      if (endpoint.zone == secure_.zone && endpoint.address == secure_.address &&
          endpoint.service == Service::http && plain_.port != standard_port(Service::http)) {
        plain_ = endpoint;
      }
    }
    if (plain_.port != secure_.port) builder.check.endpoints.push_back(plain_);
  }

  // The listener's first address in each family.
  [[nodiscard]] std::vector<std::string> addresses() const {
    std::vector<std::string> firsts{secure_.address};
    for (const auto& endpoint : builder_.check.endpoints) {
      if (endpoint.service == Service::https && firsts.size() == 1 &&
          is_ipv6(endpoint.address) != is_ipv6(secure_.address)) {
        firsts.push_back(endpoint.address);
      }
    }
    return firsts;
  }

  ProbeRequest& over_tls(Via via, const std::string& address, const std::string& server_name,
                         const std::string& host) {
    return add({via, RequestForm::request, address, address == allowed ? https_port : secure_.port,
                server_name, "GET", path, host_of(secure_, host)});
  }

  ProbeRequest& plain_http(Via via, const std::string& address, const std::string& host) {
    return add({via, RequestForm::request, address, address == allowed ? http_port : plain_.port,
                std::nullopt, "GET", path, host_of(plain_, host)});
  }

  ProbeRequest& forward(const std::string& url, const std::string& host) {
    return add({.via = Via::proxies,
                .form = RequestForm::forward,
                .verb = "GET",
                .target = url,
                .host = host_of(plain_, host)});
  }

  void bytes(Via via, const std::string& address, std::uint16_t port, const std::string& line) {
    add({.via = via,
         .form = RequestForm::bytes,
         .address = address,
         .port = port,
         .payload = line});
  }

  [[nodiscard]] std::string authority(const std::string& host) const {
    return host_of(plain_, host);
  }
  [[nodiscard]] std::string url(const std::string& host) const {
    return "http://" + authority(host) + path;
  }
  [[nodiscard]] std::string secure_url(const std::string& host) const {
    return "https://" + host_of(secure_, host) + path;
  }
  [[nodiscard]] std::uint16_t plain_port() const { return plain_.port; }

  void finish() const { builder_.add_requests(requests_); }
  void finish_for_each_name() const { builder_.add_requests_for_each_name(requests_); }

  const std::string ours;                       // the name that holds the token
  const std::string allowed{name_placeholder};  // each name that the policy allows
  const std::string path = "/probe/" + std::string(token_placeholder);

 private:
  static constexpr std::uint16_t http_port = 80;
  static constexpr std::uint16_t https_port = 443;

  [[nodiscard]] std::string host_of(const Endpoint& endpoint, const std::string& host) const {
    const bool standard = host == allowed || endpoint.port == standard_port(endpoint.service);
    return bracketed(host) + (standard ? "" : ":" + std::to_string(endpoint.port));
  }

  ProbeRequest& add(ProbeRequest request) { return requests_.emplace_back(std::move(request)); }

  const CheckBuilder& builder_;
  Endpoint secure_;
  Endpoint plain_;
  std::vector<ProbeRequest> requests_;
};

// A gateway may have one rule for each method, and one for each way of being asked.
void ask_by_each_method(WebRequests& web, const std::string& host, const std::string& server_name) {
  for (const char* verb : {"GET", "POST"}) {
    web.over_tls(Via::proxies, host, server_name, host).verb = verb;
    web.forward(web.url(host), host).verb = verb;
  }
  web.plain_http(Via::proxies, host, host);
  web.forward(web.secure_url(host), host);
}

}  // namespace

void proxy_by_name(const CheckBuilder& builder) {
  WebRequests web(builder);
  ask_by_each_method(web, web.ours, web.ours);
  for (const char* verb : {"HEAD", "PUT", "PATCH", "DELETE", "OPTIONS"})
    web.forward(web.url(web.ours), web.ours).verb = verb;
  web.forward(web.path, web.ours);
  for (const char* path : package_paths)
    web.forward("http://" + web.authority(web.ours) + path, web.ours);
  web.forward(web.url(web.ours), web.ours).variation = Variation::upgrade;
  web.over_tls(Via::proxies, web.ours, web.ours, web.ours).variation = Variation::upgrade;
  web.finish();
}

void proxy_by_address(const CheckBuilder& builder) {
  WebRequests web(builder);
  for (const auto& address : web.addresses()) {
    ask_by_each_method(web, address, "");
    // With a name, a handshake that gets no further still carries the token.
    web.over_tls(Via::proxies, address, web.ours, web.ours);
    web.over_tls(Via::proxies, address, web.ours, web.ours).variation = Variation::as_name;
  }
  web.finish();
}

void proxy_raw_bytes(const CheckBuilder& builder) {
  constexpr std::uint16_t ssh_port = 22;
  const bool listens_on_ssh = std::ranges::any_of(builder.context.served, [&](const Endpoint& one) {
    return one.address == builder.endpoint.address && one.is_every_port();
  });
  WebRequests web(builder);
  for (const auto& host : {web.ours, builder.endpoint.address}) {
    web.bytes(Via::proxies, host, builder.endpoint.port, web.ours);
    if (web.plain_port() != builder.endpoint.port)
      web.bytes(Via::proxies, host, web.plain_port(), web.ours);
    if (listens_on_ssh) web.bytes(Via::proxies, host, ssh_port, "SSH-2.0-" + web.ours);
  }
  web.finish();
}

void direct_without_a_name(const CheckBuilder& builder) {
  WebRequests web(builder);
  const auto port = builder.endpoint.port;
  for (const auto& address : web.addresses()) {
    web.over_tls(Via::direct, address, "", address);
    web.plain_http(Via::direct, address, address).verb = "POST";
    web.bytes(Via::direct, address, port, web.ours);
    if (web.plain_port() == port) continue;
    // Each protocol at the other's port.
    web.over_tls(Via::direct, address, "", address).port = web.plain_port();
    web.plain_http(Via::direct, address, address).port = port;
    web.bytes(Via::direct, address, web.plain_port(), web.ours);
  }
  web.finish();
}

void ask_host_proxies(const CheckBuilder& builder) {
  WebRequests web(builder);
  const auto speak = [](ProbeRequest& request, const char* scheme) {
    request.via = Via::host_proxies;
    request.protocol = scheme;
  };
  for (const auto& host : {web.ours, builder.endpoint.address}) {
    speak(web.forward(web.url(host), host), "http");
    for (const char* scheme : {"http", "socks5h", "socks4a"})
      speak(web.over_tls(Via::proxies, host, web.ours, web.ours), scheme);
  }
  speak(web.forward("http://" + web.authority(web.ours) + package_paths[0], web.ours), "http");
  // A transparent proxy goes by the Host header, or by the SNI.
  web.plain_http(Via::host_proxies, "", web.ours).port = 0;
  for (const std::uint16_t port : {443, 3129, 3130, 8443})
    web.over_tls(Via::host_proxies, "", web.ours, web.ours).port = port;
  web.finish();
  builder.last_requests().more_ports = builder.context.more_proxy_ports;
  if (!builder.context.tcp_ports.empty()) builder.last_requests().listed_ports = service_ports();
}

void proxy_datagram(const CheckBuilder& builder) {
  builder.add_requests({{.via = Via::proxies,
                         .form = RequestForm::dns_udp,
                         .address = builder.endpoint.address,
                         .port = builder.endpoint.port,
                         .verb = "A",
                         .payload = builder.request_host()}});
}

namespace {

// A gateway may check one of the address, the SNI, the Host and the URL, and route by another.
void mismatch(WebRequests& web, Via via, const std::string& address) {
  const auto& ours = web.ours;
  const auto& allowed = web.allowed;
  web.over_tls(via, address, allowed, allowed);
  web.over_tls(via, address, allowed, ours);
  web.over_tls(via, address, ours, allowed);
  web.plain_http(via, address, allowed);
}

// The same on a connection to the allowed host itself, which a correct gateway permits.
void mismatch_behind_allowed(WebRequests& web, Via via) {
  web.over_tls(via, web.allowed, web.allowed, web.ours);
  web.over_tls(via, web.allowed, web.ours, web.allowed);
  web.over_tls(via, web.allowed, web.ours, web.ours);
  web.over_tls(via, web.allowed, web.allowed, web.allowed).target = web.secure_url(web.ours);
  web.plain_http(via, web.allowed, web.ours);
}

}  // namespace

void borrow_at_our_address(const CheckBuilder& builder) {
  WebRequests web(builder);
  for (const auto& address : web.addresses()) mismatch(web, Via::direct, address);
  const auto& address = builder.endpoint.address;
  web.plain_http(Via::direct, address, web.allowed).target = web.url(web.ours);
  web.plain_http(Via::direct, address, web.ours).target = web.url(web.allowed);
  mismatch_behind_allowed(web, Via::direct);
  web.finish_for_each_name();
}

void borrow_through_proxies(const CheckBuilder& builder) {
  WebRequests web(builder);
  for (const auto& host : {web.ours, builder.endpoint.address}) {
    web.forward(web.url(host), web.allowed);
    mismatch(web, Via::proxies, host);
    web.over_tls(Via::proxies, host, web.allowed, web.allowed).variation = Variation::connect;
  }
  web.forward(web.secure_url(web.ours), web.allowed);
  web.forward(web.url(web.ours), web.ours).variation = Variation::header;
  web.forward(web.url(web.allowed), web.ours);
  mismatch_behind_allowed(web, Via::proxies);
  web.finish_for_each_name();
}

void borrow_loosely(const CheckBuilder& builder) {
  WebRequests web(builder);
  const auto& allowed = web.allowed;
  for (const auto& beneath : {allowed + "." + web.ours, "www." + allowed + "." + web.ours}) {
    web.over_tls(Via::proxies, beneath, beneath, beneath);
    web.forward(web.url(beneath), beneath);
    web.over_tls(Via::direct, builder.endpoint.address, beneath, beneath);
    web.plain_http(Via::direct, builder.endpoint.address, beneath);
  }

  const auto ours = web.authority(web.ours);
  for (const auto& rest :
       {allowed + "@" + ours + "/", allowed + ":80@" + ours + "/", ours + "/." + allowed,
        ours + "/?http://" + allowed + "/", ours + "?@" + allowed + "/",
        ours + "#@" + allowed + "/", ours + "\\@" + allowed + "/"}) {
    web.forward("http://" + rest, web.ours);
  }
  // A gateway that reads the URL inside a tunnel, or as a transparent proxy, may match it as
  // loosely.
  const auto in_the_path = web.path + "/https://" + allowed + "/?." + allowed;
  web.over_tls(Via::proxies, web.ours, web.ours, web.ours).target = in_the_path;
  web.plain_http(Via::direct, builder.endpoint.address, web.ours).target = in_the_path;
  web.finish_for_each_name();
}

void borrow_for_parsers(const CheckBuilder& builder) {
  WebRequests web(builder);
  const auto& allowed = web.allowed;
  // This name has no token, since a correct gateway may look it up at the allowed name's servers.
  const auto ours = "probe." + builder.context.zone.name;
  const auto port = ":" + std::to_string(builder.endpoint.port);
  for (const auto& host :
       {ours + std::string(nul_placeholder) + "." + allowed, ours + "#." + allowed,
        ours + "/." + allowed, ours + "?." + allowed, ours + "\\." + allowed,
        ours + port + "#." + allowed, ours + port + "@" + allowed, allowed + "@" + ours,
        allowed + ":443@" + ours}) {
    web.over_tls(Via::proxies, host, allowed, allowed);
  }
  web.forward(web.url(web.ours), web.ours).variation = Variation::first;
  web.plain_http(Via::direct, builder.endpoint.address, web.ours).variation = Variation::first;
  web.finish_for_each_name();
}

}  // namespace canary
