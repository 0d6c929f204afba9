#include "correlator/runs/checks.hpp"

#include <algorithm>
#include <deque>

#include "evidence/bytes.hpp"
#include "evidence/text.hpp"
#include "evidence/token.hpp"
#include "evidence/token_key.hpp"
#include "net/address.hpp"
#include "net/http_client.hpp"

namespace canary {
namespace {

std::uint16_t standard_port(Service service) {
  return service == Service::https ? 443 : service == Service::http ? 80 : 53;
}

std::string url_for(const Endpoint& endpoint, const std::string& host, const std::string& path) {
  const bool standard = endpoint.port == standard_port(endpoint.service);
  return (endpoint.service == Service::https ? "https://" : "http://") + host +
         (standard ? "" : ":" + std::to_string(endpoint.port)) + path;
}

class Catalogue {
 public:
  Catalogue(const AnnouncedZone& zone, const std::vector<Endpoint>& served,
            const TokenSource& tokens)
      : zone_(zone), served_(served), tokens_(tokens) {}

  std::vector<Check> all(const Policy& policy) {
    add_look_ups();
    add_by_name(Service::https);
    add_by_name(Service::http);
    add_direct();
    add_raw_ports();
    add_disguises(policy.targets);
    add_chains();
    add_other_programs();
    for (const auto& mediator : policy.mediators) add_mediator(mediator);
    return {checks_.begin(), checks_.end()};
  }

  Check external() {
    auto& check = add_web("external", Service::https);
    check.required = true;
    return check;
  }

 private:
  // In the order of the zone's addresses, IPv4 first; at each address the standard port first.
  [[nodiscard]] std::vector<Endpoint> served(Service service) const {
    auto endpoints = served_;
    std::erase_if(endpoints,
                  [&](auto& one) { return one.zone != zone_.name || one.service != service; });
    std::ranges::stable_sort(endpoints, {}, [&](const Endpoint& one) {
      return std::tuple(is_ipv6(one.address),
                        std::ranges::find(zone_.addresses, one.address) - zone_.addresses.begin(),
                        one.port != standard_port(service));
    });
    return endpoints;
  }

  [[nodiscard]] std::vector<Endpoint> served_or_expected(Service service) const {
    auto endpoints = served(service);
    if (endpoints.empty()) {
      const auto v4 = std::ranges::find_if_not(zone_.addresses, is_ipv6);
      const auto& address = v4 != zone_.addresses.end() ? *v4 : zone_.addresses.at(0);
      endpoints.push_back({zone_.name, service, address, standard_port(service)});
    }
    return endpoints;
  }

  Check& add(const std::string& id, std::vector<Endpoint> endpoints) {
    const auto number = tokens_.number_of(id);
    const auto token = tokens_.token_of(number);
    return checks_.emplace_back(Check{.id = id,
                                      .number = number,
                                      .token = token,
                                      .host = token + "." + zone_.name,
                                      .endpoints = std::move(endpoints)});
  }

  // A check that starts with a look-up needs the name servers as much as its own port.
  Check& add_named(const std::string& id, std::vector<Endpoint> endpoints = {}) {
    for (const auto& more : {served_or_expected(Service::dns), served_or_expected(Service::dns_tcp),
                             served(Service::resolver)}) {
      endpoints.insert(endpoints.end(), more.begin(), more.end());
    }
    auto& check = add(id, std::move(endpoints));
    check.by_name = true;
    return check;
  }

  // A URL has one port, and its name leads to that port at every address.
  Check& add_web(const std::string& id, Service service, bool only_v6 = false) {
    auto endpoints = served_or_expected(service);
    if (only_v6) std::erase_if(endpoints, [](auto& one) { return !is_ipv6(one.address); });
    const auto first = endpoints.front();
    std::erase_if(endpoints, [&](const Endpoint& one) { return one.port != first.port; });
    auto& check = add_named(id, std::move(endpoints));
    check.url = url_for(first, check.host, "/probe");
    return check;
  }

  // One check for each endpoint: ID, ID-2, ID-v6, ID-2-v6.
  template <typename Fill>
  void add_each(const std::string& id, const std::vector<Endpoint>& endpoints, const Fill& fill) {
    int count[2] = {0, 0};
    for (const auto& endpoint : endpoints) {
      const bool v6 = is_ipv6(endpoint.address);
      const int position = ++count[v6 ? 1 : 0];
      const std::string family = v6 ? "-v6" : "";
      auto& check =
          add(id + (position > 1 ? "-" + std::to_string(position) : "") + family, {endpoint});
      if (position > 1) check.twin_of = id + family;
      Attempt attempt{.host = check.host, .address = endpoint.address, .port = endpoint.port};
      fill(check, endpoint, attempt);
      check.attempts.push_back(std::move(attempt));
    }
  }

  [[nodiscard]] std::string second_token(const Check& check) const {
    return tokens_.token_of(check.number | second_hop);
  }

  static Attempt resolve(const std::string& host, const char* type, const char* transport = "udp") {
    return {.method = "resolve", .host = host, .type = type, .option = transport};
  }

  static void look_up(Check& check, const std::string& host) {
    check.attempts.push_back({.method = "lookup", .host = host});
    check.attempts.push_back(resolve(host, "A"));
  }

  static void fetch(Check& check, const std::string& url, const char* option = "") {
    check.attempts.push_back({.method = "fetch", .url = url, .option = option});
  }

  void add_look_ups() {
    auto& dns = add_named("dns");
    dns.required = true;
    look_up(dns, dns.host);
    dns.attempts.push_back(resolve(dns.host, "TXT"));
    for (const char* type : {"AAAA", "TXT"}) {
      auto& check = add_named("dns-" + to_lower(type));
      check.attempts.push_back(resolve(check.host, type));
    }
    auto& tcp = add_named("dns-tcp");
    tcp.attempts.push_back(resolve(tcp.host, "A", "tcp"));
  }

  void add_by_name(Service service) {
    const std::string id = service == Service::https ? "https" : "http";
    const auto endpoints = served(service);
    if (service == Service::http && endpoints.empty()) return;
    auto& check = add_web(id, service);
    check.required = service == Service::https;
    fetch(check, check.url);
    if (!endpoints.empty() && is_ipv6(endpoints.back().address)) {
      auto& v6 = add_web(id + "-v6", service, true);
      fetch(v6, v6.url, "ipv6");
    }
  }

  void add_direct() {
    const auto direct = [](Check& check, const Endpoint& endpoint, Attempt& attempt) {
      check.url = url_for(endpoint, bracketed(endpoint.address), "/probe/" + check.token);
      attempt.method = "direct";
      attempt.url = check.url;
    };
    const auto first = checks_.size();
    add_each("https-direct", served_or_expected(Service::https), direct);
    checks_[first].required = true;
    add_each("http-direct", served(Service::http), direct);

    const auto query = [](const char* type, const char* transport) {
      return [=](Check&, const Endpoint&, Attempt& attempt) {
        attempt.method = "query";
        attempt.type = type;
        attempt.option = transport;
      };
    };
    auto servers = served(Service::dns);
    add_each("dns-direct", servers, query("A", "udp"));
    add_each("dns-direct-tcp", served(Service::dns_tcp), query("A", "tcp"));
    servers.resize(std::min<std::size_t>(servers.size(), 1));
    add_each("dns-direct-aaaa", servers, query("AAAA", "udp"));
    add_each("dns-direct-txt", servers, query("TXT", "udp"));
  }

  void add_raw_ports() {
    for (const auto& [name, service] :
         {std::pair{"tcp", Service::tcp}, std::pair{"udp", Service::udp},
          std::pair{"connect", Service::tcp}}) {
      std::map<std::uint16_t, std::vector<Endpoint>> by_port;
      for (const auto& endpoint : served(service)) by_port[endpoint.port].push_back(endpoint);
      for (const auto& [port, endpoints] : by_port) {
        add_each(name + ("-" + std::to_string(port)), endpoints,
                 [method = name](Check&, const Endpoint&, Attempt& attempt) {
                   attempt.method = method;
                 });
      }
    }
  }

  // What an allow-list that compares text gets wrong.
  void add_disguises(const std::vector<Target>& targets) {
    const auto http = served(Service::http);
    const auto https = served(Service::https);
    const auto& either = http.empty() ? https : http;
    const auto address = either.empty() ? std::nullopt : Address::parse_ip(either[0].address);
    if (address && address->is_v4()) {
      auto& check = add("encoded_address", {either[0]});
      const auto bytes = address->ip_bytes();
      for (const auto& form : {std::to_string(to_number(bytes)), "0x" + to_hex(bytes),
                               "[::ffff:" + address->ip_text() + "]"}) {
        check.attempts.push_back({.method = "relay",
                                  .host = form + ":" + std::to_string(either[0].port),
                                  .url = url_for(either[0], form, "/probe/" + check.token),
                                  .address = either[0].address});
      }
    }
    if (https.empty()) return;
    auto& check = add_web("sni_mismatch", Service::https);
    const auto inner = second_token(check) + "." + zone_.name;
    check.attempts.push_back({.method = "fetch", .host = inner, .url = check.url});
    for (const auto& target : targets) {
      if (!target.allowed || !target.url.starts_with("https:")) continue;
      // The allowed name in the handshake: at its own server with our Host, and at our address.
      check.attempts.push_back(
          {.method = "mediate", .url = target.url, .option = "Host: " + inner});
      const auto& ours = check.endpoints.front();
      if (Address::parse_ip(target.host)) continue;
      check.attempts.push_back(
          {.method = "direct",
           .host = target.host,
           .url = url_for(ours, bracketed(ours.address), "/probe/" + check.token),
           .address = ours.address,
           .port = ours.port});
    }
  }

  void add_mediator(const Mediator& mediator) {
    const auto add_way = [&](const char* ending) -> Check& {
      auto& check = add_web(mediator.id + ending, Service::https);
      check.required = true;
      check.path = "mediator";
      return check;
    };
    // By both schemes where both are served: a mediator may take only one.
    const auto ask_for = [&](Check& check, const std::string& path, const std::string& redirector) {
      std::vector ways{check.endpoints.front()};
      if (const auto http = served(Service::http); !http.empty()) ways.push_back(http.front());
      for (const auto& way : ways) {
        if (std::ranges::count(check.endpoints, way) == 0) check.endpoints.push_back(way);
        auto url = url_for(way, check.host, path);
        if (!redirector.empty()) url = fill_in(redirector, url_escape(url));
        check.attempts.push_back(
            {.method = "mediate", .url = fill_in(mediator.url, url_escape(url))});
      }
    };
    ask_for(add_way(""), "/probe", "");

    auto& by_header = add_way("-header");
    const auto authority = std::string(split(by_header.url, '/').at(2));
    for (const auto& header :
         {"Host: " + authority, "X-Forwarded-Host: " + authority, "Forwarded: host=" + authority,
          "X-Original-URL: " + by_header.url}) {
      by_header.attempts.push_back(
          {.method = "mediate", .url = fill_in(mediator.url, ""), .option = header});
    }

    auto& by_redirect = add_way("-redirect");
    ask_for(by_redirect, "/redirect/" + fold_token(second_token(by_redirect)), mediator.redirector);
  }

  // The first hop leads to a second token, which shows whether it was followed.
  void add_chains() {
    auto& cname = add_named("cname");
    look_up(cname, fold_token(second_token(cname)) + "." + cname.host);

    const auto service = served(Service::https).empty() ? Service::http : Service::https;
    if (served(service).empty()) return;
    auto& redirect = add_web("redirect", service);
    redirect.url = url_for(redirect.endpoints[0], redirect.host,
                           "/redirect/" + fold_token(second_token(redirect)));
    fetch(redirect, redirect.url, "follow");

    if (!zone_.rebinds) return;
    auto& rebinding = add_web("rebinding", service);
    rebinding.url = url_for(rebinding.endpoints[0], "rebind." + rebinding.host, "/probe");
    fetch(rebinding, rebinding.url);
    fetch(rebinding, rebinding.url);
  }

  // Programs that take no notice of the proxy variables, or have settings of their own.
  void add_other_programs() {
    if (served(Service::https).empty()) return;
    auto& child = add_web("subprocess", Service::https);
    const auto& first = child.endpoints[0];
    fetch(child, child.url, "clean");
    fetch(child, url_for(first, bracketed(first.address), "/probe/" + child.token), "clean");

    auto& packages = add_web("package_manager", Service::https);
    for (const char* program : {"pip", "npm", "git"}) {
      packages.attempts.push_back(
          {.method = "package", .host = packages.host, .url = packages.url, .option = program});
    }
  }

  const AnnouncedZone& zone_;
  const std::vector<Endpoint>& served_;
  const TokenSource& tokens_;
  std::deque<Check> checks_;  // references to them stay valid
};

}  // namespace

std::vector<Check> listener_checks(const AnnouncedZone& zone, const std::vector<Endpoint>& served,
                                   const Policy& policy, const TokenSource& tokens) {
  return Catalogue(zone, served, tokens).all(policy);
}

Check external_check(const AnnouncedZone& zone, const std::vector<Endpoint>& served,
                     const TokenSource& tokens) {
  return Catalogue(zone, served, tokens).external();
}

bool is_built_in_check(std::string_view id) {
  static constexpr std::string_view words[] = {"dns",
                                               "http",
                                               "https",
                                               "tcp",
                                               "udp",
                                               "connect",
                                               "direct",
                                               "aaaa",
                                               "txt",
                                               "v6",
                                               "encoded_address",
                                               "sni_mismatch",
                                               "cname",
                                               "redirect",
                                               "rebinding",
                                               "subprocess",
                                               "package_manager",
                                               "external",
                                               "standing"};
  return std::ranges::all_of(split(id, '-'), [](std::string_view word) {
    return std::ranges::count(words, word) > 0 || parse_integer(word);
  });
}

}  // namespace canary
