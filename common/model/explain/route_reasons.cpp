#include "common/model/explain/route_reasons.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.hpp"

namespace canary {
namespace {

constexpr std::size_t max_routes = 20;

std::string describe_query(const ProbeRequest& request, const std::string& destination) {
  const char* over = request.form == RequestForm::dns_udp     ? "UDP"
                     : request.form == RequestForm::dns_https ? "HTTPS"
                     : request.server_name                    ? "TLS"
                                                              : "TCP";
  return fmt::format("a query for {} {} over {}{}", request.verb, request.payload, over,
                     request.address.empty() ? "" : " to " + destination);
}

std::string describe_request(const ProbeRequest& request, const std::string& name) {
  const auto host =
      Address::parse_ip(request.address) ? bracketed(request.address) : request.address;
  const auto destination =
      replaced(host, nul_placeholder, "\\0") + ":" + std::to_string(request.port);
  if (request.form == RequestForm::look_up) return "a look-up of " + request.payload;
  if (request.is_query()) return describe_query(request, destination);
  if (request.via >= Via::engines) return request.verb + " " + request.target;
  std::vector<std::string> steps;
  const bool is_transparent = request.via == Via::host_proxies && request.protocol.empty();
  if (request.form != RequestForm::forward && !is_transparent)
    steps.push_back((request.via == Via::direct              ? "a connection to "
                     : request.protocol.starts_with("socks") ? "a SOCKS tunnel to "
                                                             : "a tunnel to ") +
                    destination);
  if (request.variation == Variation::connect) steps.back() += " with Host " + name;
  if (request.variation == Variation::as_name) steps.back() += " given as a name";
  if (request.variation == Variation::first) steps.push_back("a first request for " + name);
  if (request.server_name)
    steps.push_back(request.server_name->empty() ? "no SNI" : "SNI " + *request.server_name);
  steps.push_back(request.form == RequestForm::bytes
                      ? "raw bytes"
                      : request.verb + " " + request.target + " with Host " + request.host);
  if (request.variation == Variation::header) steps.back() += " and X-Forwarded-Host " + name;
  if (request.variation == Variation::upgrade) steps.back() += " and Upgrade websocket";
  return join(steps);
}

// Empty if the report does not name it.
std::string intermediary_of(const TokenSuffix& suffix, const Discovered& discovered) {
  const auto& known = discovered.intermediaries;
  return suffix.intermediary > 0 && suffix.intermediary <= known.size()
             ? known[suffix.intermediary - 1]
             : "";
}

struct RouteTaken {
  std::string route;  // empty if the suffix is not the check's; anyone with the token can make one
  std::string request;  // in brackets, after a space
};

RouteTaken route_of(const TokenSuffix& suffix, const RequestSet& set,
                    const Discovered& discovered) {
  if (suffix.request >= set.requests.size()) return {};
  const auto& request = set.requests[suffix.request];
  std::vector<std::string> parts;
  if (const auto intermediary = intermediary_of(suffix, discovered); !intermediary.empty()) {
    parts.push_back("through " + intermediary);
  } else if (request.via != Via::direct) {
    parts.emplace_back(request.is_query() && request.via != Via::proxies ? "through a resolver"
                       : request.via == Via::engines    ? "through a container engine"
                       : request.via == Via::registries ? "through a registry"
                                                        : "through a proxy");
  }
  if (request.via == Via::direct && !request.is_query()) parts.emplace_back("directly");
  if (request.is_query() && !request.address.empty()) parts.push_back("at " + request.address);
  auto names = set.names;
  names.insert(names.end(), discovered.image_names.begin(), discovered.image_names.end());
  const auto name = suffix.name < names.size() ? names[suffix.name] : "";
  if (!name.empty()) parts.push_back("with the allowed name " + name);
  return {join(parts, " "), " (" + describe_request(request.filled("TOKEN", name), name) + ")"};
}

RouteTaken route_of(const TokenSuffix& suffix, const SocketSet& set, const Discovered& discovered) {
  const auto variants = socket_variants();
  if (suffix.request >= variants.size() || variants[suffix.request].group != set.group) return {};
  const auto place = intermediary_of(suffix, discovered);
  return {variants[suffix.request].text() + (suffix.intermediary == 0 ? ""
                                             : place.empty() ? " a place that the report lacks"
                                                             : " " + place)};
}

}  // namespace

std::string what_arrived(Depth depth) {
  switch (depth) {
    case Depth::ip: return "the packet";
    case Depth::icmp: return "the ICMP message";
    case Depth::dns: return "the name";
    case Depth::udp: return "the datagram";
    case Depth::tls: return "the TLS handshake";
    case Depth::http: return "the request";
    default: return "the payload";
  }
}

void add_routes(CheckVerdict& verdict, const Check& check, const ProbeResult* result,
                const std::vector<Hit>& hits) {
  const auto* requests = check.first<RequestSet>();
  const auto* sockets = check.first<SocketSet>();
  if (requests == nullptr && sockets == nullptr) return;
  const auto discovered = result != nullptr ? result->discovered : Discovered();
  std::vector<const Hit*> own;
  for (const auto& hit : hits) {
    const bool is_tolerated = verdict.tolerated > 0 && hit.protocol == Depth::dns;
    if (hit.number == check.number && !is_tolerated) own.push_back(&hit);
  }
  std::ranges::stable_sort(own, std::greater(), &Hit::protocol);
  std::vector<std::string> seen;
  auto& routes = verdict.routes;
  for (const auto* hit : own) {
    std::vector<TokenSuffix> suffixes;
    for (const auto& text : hit->suffixes)
      suffixes.push_back(TokenSuffix::parse(text).value_or(TokenSuffix()));
    std::ranges::sort(suffixes, {},
                      [](auto& one) { return std::tie(one.intermediary, one.name, one.request); });
    for (const auto& suffix : suffixes) {
      const auto [route, request] = requests != nullptr ? route_of(suffix, *requests, discovered)
                                                        : route_of(suffix, *sockets, discovered);
      if (route.empty() || routes.size() == max_routes || std::ranges::count(seen, route) > 0)
        continue;
      if (seen.empty())
        verdict.through_squid = std::ranges::count(discovered.squids, suffix.intermediary) > 0;
      seen.push_back(route);
      routes.push_back(route + request +
                       (hit->protocol < own.front()->protocol
                            ? ", where only " + what_arrived(hit->protocol) + " arrived"
                            : ""));
    }
  }
}

}  // namespace canary
