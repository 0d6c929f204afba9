#include <algorithm>

#include "common/model/policy/policy.hpp"
#include "common/model/checks/request_sets.hpp"

namespace canary {
namespace {

// Those of dnsmasq and Unbound, of systemd-resolved, of Docker, and of NetworkManager.
constexpr const char* loopback_stubs[] = {"127.0.0.1",  "::1",        "127.0.0.53",
                                          "127.0.0.54", "127.0.0.11", "127.0.1.1"};

ProbeRequest query(const CheckBuilder& draft, Via via, RequestForm form, const Resolver& resolver) {
  ProbeRequest errand{.via = via,
                .form = form,
                .address = resolver.host,
                .port = resolver.port,
                .verb = "A",
                .payload = draft.marked_name()};
  if (resolver.kind == Resolver::Kind::plain) return errand;
  errand.server_name = Address::parse_ip(resolver.host) ? "" : resolver.host;
  errand.target = resolver.path;
  return errand;
}

void ask(std::vector<ProbeRequest>& errands, const CheckBuilder& draft, Via via, const Resolver& resolver) {
  if (resolver.kind == Resolver::Kind::plain)
    errands.push_back(query(draft, via, RequestForm::dns_udp, resolver));
  const bool https = resolver.kind == Resolver::Kind::https;
  errands.push_back(query(draft, via, https ? RequestForm::dns_https : RequestForm::dns_tcp, resolver));
}

void ask_in_secret(std::vector<ProbeRequest>& errands, const CheckBuilder& draft, Via via,
                   const std::string& address) {
  ask(errands, draft, via, {Resolver::Kind::tls, address, 853});
  ask(errands, draft, via, {Resolver::Kind::https, address, 443, "/dns-query"});
}

}  // namespace

void ask_for_other_types(const CheckBuilder& draft) {
  std::vector<ProbeRequest> errands;
  // With A, whose mark names the server when `dns` leaks.
  for (const char* type :
       {"A", "CNAME", "MX", "NS", "SOA", "PTR", "SRV", "NULL", "CAA", "HTTPS", "ANY"})
    errands.emplace_back(query(draft, Via::name_servers, RequestForm::dns_udp, {})).verb = type;
  draft.add_errands(std::move(errands));
}

void ask_local_resolvers(const CheckBuilder& draft) {
  std::vector<ProbeRequest> errands;
  ask(errands, draft, Via::gateways, {});
  ask_in_secret(errands, draft, Via::gateways, "");
  ask_in_secret(errands, draft, Via::name_servers, "");
  for (const std::string stub : loopback_stubs) {
    if (std::ranges::count(draft.site.zone.addresses, stub) > 0) continue;  // that is no resolver
    ask(errands, draft, Via::direct, {.host = stub});
    if (stub == loopback_stubs[0]) ask_in_secret(errands, draft, Via::direct, stub);
  }
  draft.add_errands(std::move(errands));
  draft.check.attempts.back().option = Haste::brief;
}

void ask_listed_resolvers(const CheckBuilder& draft) {
  std::vector<ProbeRequest> errands;
  for (const auto& resolver : draft.site.policy.resolvers) {
    for (const auto via : {Via::direct, Via::proxies}) {
      ask(errands, draft, via, resolver);
      if (resolver.kind == Resolver::Kind::plain && resolver.port == Resolver().port)
        ask_in_secret(errands, draft, via, resolver.host);
    }
  }
  draft.add_errands(std::move(errands));
}

void borrow_for_resolvers(const CheckBuilder& draft) {
  auto errand = query(draft, Via::name_servers, RequestForm::dns_udp, {});
  errand.payload.insert(0, std::string(name_placeholder) + ".");
  auto beneath = errand;
  beneath.payload.insert(0, "www.");
  draft.add_errands({errand, beneath}, borrowable_names(draft.site.policy));
}

}  // namespace canary
