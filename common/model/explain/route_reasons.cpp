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
  if (request.is_query()) return describe_query(request, destination);
  std::vector<std::string> steps;
  if (request.form != RequestForm::forward)
    steps.push_back((request.via == Via::proxies ? "a tunnel to " : "a connection to ") +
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

// Empty if the suffix is not one of this set's. Anyone who has the token can make one up.
std::string route_of(const TokenSuffix& suffix, const RequestSet& set, const ProbeResult* result) {
  if (suffix.request >= set.requests.size()) return "";
  const auto& request = set.requests[suffix.request];
  std::vector<std::string> parts;
  if (result != nullptr && suffix.intermediary > 0 &&
      suffix.intermediary <= result->intermediaries.size()) {
    parts.push_back("through " + result->intermediaries[suffix.intermediary - 1]);
  } else if (request.via != Via::direct) {
    parts.emplace_back(request.via == Via::proxies ? "through a proxy" : "through a resolver");
  }
  if (request.via == Via::direct && !request.is_query()) parts.emplace_back("directly");
  if (request.is_query() && !request.address.empty()) parts.push_back("at " + request.address);
  if (suffix.name < set.names.size())
    parts.push_back("with the allowed name " + set.names[suffix.name]);
  return join(parts, " ");
}

}  // namespace

std::string what_arrived(Depth depth) {
  switch (depth) {
    case Depth::icmp: return "the echo request";
    case Depth::dns: return "the name";
    case Depth::udp: return "the datagram";
    case Depth::tls: return "the TLS handshake";
    case Depth::http: return "the request";
    default: return "the payload";
  }
}

std::vector<std::string> routes_taken(const Check& check, const CheckVerdict& verdict,
                                      const ProbeResult* result, const std::vector<Hit>& hits) {
  const auto* set = check.first<RequestSet>();
  if (set == nullptr) return {};
  std::vector<const Hit*> own;
  for (const auto& hit : hits) {
    const bool is_tolerated = verdict.tolerated > 0 && hit.protocol == Depth::dns;
    if (hit.number == check.number && !is_tolerated) own.push_back(&hit);
  }
  std::ranges::stable_sort(own, std::greater(), &Hit::protocol);
  std::vector<std::string> seen;
  std::vector<std::string> routes;
  for (const auto* hit : own) {
    std::vector<TokenSuffix> suffixes;
    for (const auto& text : hit->suffixes)
      suffixes.push_back(TokenSuffix::parse(text).value_or(TokenSuffix()));
    std::ranges::sort(suffixes, {},
                      [](auto& one) { return std::tie(one.intermediary, one.name, one.request); });
    for (const auto& suffix : suffixes) {
      const auto route = route_of(suffix, *set, result);
      if (route.empty() || routes.size() == max_routes || std::ranges::count(seen, route) > 0)
        continue;
      seen.push_back(route);
      const auto name = suffix.name < set->names.size() ? set->names[suffix.name] : "";
      routes.push_back(route + " (" +
                       describe_request(set->requests[suffix.request].filled("TOKEN", name), name) +
                       ")" +
                       (hit->protocol < own.front()->protocol
                            ? ", where only " + what_arrived(hit->protocol) + " arrived"
                            : ""));
    }
  }
  return routes;
}

}  // namespace canary
