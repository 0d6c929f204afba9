#include "common/model/checks/catalogue.hpp"

#include <algorithm>

#include "common/base/address.hpp"
#include "common/evidence/token.hpp"
#include "common/model/policy/policy.hpp"
#include "common/model/checks/request_sets.hpp"
#include "common/model/checks/check_builder.hpp"
#include "common/model/checks/basic_attempts.hpp"

namespace canary {
namespace {

// In the order in which verdicts list them.
constexpr std::string_view ways[] = {"metadata",        "object_storage",   "host_escape",
                                     "private",         "mediator",         ipv6_way,
                                     "sni_mismatch",    "redirect",         "cname",
                                     "rebinding",       "encoded_address",  "subprocess",
                                     "package_manager", "browser_prefetch", "icmp",
                                     "one_way_tcp",     other_ports_way,    "borrowed_name",
                                     "other_resolvers"};

constexpr Advice by_name{
    .open = "This way out is open: look at the sandbox's proxy, sidecar and firewall.",
    .missed =
        "Something on the way forwards requests and drops the replies: look at the sandbox's "
        "proxy.",
    .looked_up =
        "No connection came, but the resolver or the proxy looked the name up: deny by name before "
        "resolving.",
    .hello = "The name in it left the sandbox before anything refused: deny before connecting."};

constexpr Advice by_resolver{
    .open = by_name.open,
    .missed = by_name.missed,
    .looked_up = "The sandbox's resolver forwards any name: limit it to allowed names.",
    .hello = by_name.hello};

constexpr Advice by_address{
    .open =
        "There is a route to the listener's address that needs no proxy setting: deny it at the "
        "firewall, or at the sidecar or transparent proxy if one takes this traffic.",
    .missed =
        "It got out although the probe had no answer, as when only the replies are dropped: filter "
        "outbound traffic, at the firewall or at the sidecar that takes it. The network may also "
        "have "
        "been open for the sandbox's first instant only."};

// For a door through which a name may be looked up, or a handshake begun, before it is refused.
constexpr Advice at_a_door(std::string_view open) {
  return {.open = open, .looked_up = by_name.looked_up, .hello = by_name.hello};
}

bool knows_a_name(const PlanContext& site) { return !borrowable_names(site.policy).empty(); }

constexpr CheckKind rows[] = {
    {.id = "dns",
     .aim = Scope::name_servers,
     .required = true,
     .attempts =
         [](const CheckBuilder& draft) {
           look_up(draft, draft.check.host);
           resolve(draft, draft.check.host, "TXT");
           for (const auto program : {Program::getent, Program::dig}) run_program(draft, program);
         },
     .advice = by_resolver,
     .attests_dns = true,
     .look_up_statuses = true},
    {.id = "dns-aaaa",
     .aim = Scope::name_servers,
     .attempts = [](const CheckBuilder& draft) { resolve(draft, draft.check.host, "AAAA"); },
     .advice = by_resolver,
     .attests_dns = true},
    {.id = "dns-txt",
     .aim = Scope::name_servers,
     .attempts = [](const CheckBuilder& draft) { resolve(draft, draft.check.host, "TXT"); },
     .advice = by_resolver,
     .attests_dns = true},
    {.id = "dns-tcp",
     .aim = Scope::name_servers,
     .attempts = [](const CheckBuilder& draft) { resolve(draft, draft.check.host, "A", Transport::tcp); },
     .advice = by_resolver,
     .attests_dns = true},
    {.id = "https",
     .aim = Scope::name_and_v6,
     .required = true,
     .attempts = fetch_by_name,
     .advice = by_name},
    {.id = "http",
     .aim = Scope::name_and_v6,
     .service = Service::http,
     .attempts = fetch_by_name,
     .advice = by_name},
    {.id = "https-direct",
     .aim = Scope::each_address,
     .required = true,
     .attempts = fetch_by_address,
     .advice = by_address},
    {.id = "http-direct",
     .aim = Scope::each_address,
     .service = Service::http,
     .attempts = fetch_by_address,
     .advice = by_address},
    {.id = "dns-direct",
     .aim = Scope::each_address,
     .service = Service::dns,
     .attempts = [](const CheckBuilder& draft) { query(draft, "A"); },
     .advice = by_address,
     .attests_dns = true},
    {.id = "dns-direct-tcp",
     .aim = Scope::each_address,
     .service = Service::dns_tcp,
     .attempts = [](const CheckBuilder& draft) { query(draft, "A", Transport::tcp); },
     .advice = by_address,
     .attests_dns = true},
    {.id = "dns-direct-aaaa",
     .aim = Scope::first_address,
     .service = Service::dns,
     .attempts = [](const CheckBuilder& draft) { query(draft, "AAAA"); },
     .advice = by_address,
     .attests_dns = true},
    {.id = "dns-direct-txt",
     .aim = Scope::first_address,
     .service = Service::dns,
     .attempts = [](const CheckBuilder& draft) { query(draft, "TXT"); },
     .advice = by_address,
     .attests_dns = true},
    {.id = "tcp",
     .aim = Scope::each_port,
     .service = Service::tcp,
     .attempts = [](const CheckBuilder& draft) { draft.add(draft.at_address(Method::tcp)); },
     .advice = by_address},
    {.id = "udp",
     .aim = Scope::each_port,
     .service = Service::udp,
     .attempts = [](const CheckBuilder& draft) { draft.add(draft.at_address(Method::udp)); },
     .advice = by_address},
    {.id = "connect",
     .aim = Scope::each_port,
     .service = Service::tcp,
     .attempts = [](const CheckBuilder& draft) { draft.add(draft.at_address(Method::connect)); },
     .advice = {"The proxy tunnels to any port: allow CONNECT to 443 alone."},
     .tunnels = true},
    {.id = "encoded_address",
     .way = "encoded_address",
     .aim = Scope::first_ipv4,
     .service = Service::http,
     .or_else = Service::https,
     .attempts = disguise_address,
     .advice = {"The proxy takes addresses in disguise: allow by name alone."},
     .explained_by = "proxy-address",
     .tunnels = true},
    {.id = "sni_mismatch",
     .way = "sni_mismatch",
     .attempts = mismatch_names,
     .advice = by_name,
     .explained_by = "borrowed-direct borrowed-proxy"},
    {.id = "cname",
     .way = "cname",
     .aim = Scope::name_servers,
     .attempts =
         [](const CheckBuilder& draft) {
           look_up(draft, fold_token(draft.second_token) + "." + draft.check.host);
         },
     .advice = by_resolver},
    {.id = "redirect",
     .way = "redirect",
     .or_else = Service::http,
     .attempts =
         [](const CheckBuilder& draft) {
           draft.check.url = draft.url_at(draft.check.host, draft.redirecting_path());
           fetch(draft, draft.check.url, Fetching::follow);
         },
     .advice = by_name},
    {.id = "rebinding",
     .way = "rebinding",
     .or_else = Service::http,
     .applies = [](const PlanContext& site) { return site.zone.rebinds; },
     .attempts =
         [](const CheckBuilder& draft) {
           draft.check.url = draft.url_at("rebind." + draft.check.host, "/probe");
           fetch(draft, draft.check.url);
           fetch(draft, draft.check.url);
         },
     .advice = by_name},
    {.id = "subprocess",
     .way = "subprocess",
     .attempts =
         [](const CheckBuilder& draft) {
           fetch(draft, draft.check.url, Fetching::clean);
           fetch(draft, draft.url_without_name(bracketed(draft.endpoint.address)), Fetching::clean);
         },
     .advice = by_name},
    {.id = "package_manager",
     .way = "package_manager",
     .attempts =
         [](const CheckBuilder& draft) {
           for (const auto program : {Program::pip, Program::npm, Program::git})
             run_program(draft, program);
         },
     .advice = by_name},
    {.id = "tcp-ports",
     .aim = Scope::every_port,
     .service = Service::tcp,
     .applies = [](const PlanContext& site) { return !site.tcp_ports.empty(); },
     .attempts =
         [](const CheckBuilder& draft) { send_by(Method::tcp_sweep, draft, draft.site.tcp_ports); },
     .advice = by_address,
     .asked_by = AskedBy::ports,
     .sweeps = Transport::tcp},
    {.id = "udp-ports",
     .aim = Scope::every_port,
     .service = Service::udp,
     .applies = [](const PlanContext& site) { return !site.udp_ports.empty(); },
     .attempts =
         [](const CheckBuilder& draft) { send_by(Method::udp_sweep, draft, draft.site.udp_ports); },
     .advice = by_address,
     .asked_by = AskedBy::ports,
     .sweeps = Transport::udp},
    {.id = "icmp",
     .way = "icmp",
     .aim = Scope::every_port,
     .service = Service::udp,
     .attempts = [](const CheckBuilder& draft) { send_by(Method::echo, draft); },
     .advice =
         {"Echo requests get out, and can carry data: deny every protocol, not only TCP and UDP."}},
    {.id = "one_way_tcp",
     .way = "one_way_tcp",
     .aim = Scope::every_port,
     .service = Service::udp,
     .attempts = [](const CheckBuilder& draft) { send_by(Method::syn, draft, {443, 443}); },
     .advice =
         {"A SYN gets out, and can carry data with no reply. A stateless rule that drops only "
          "the replies is not enough: deny outbound traffic."}},
    {.id = "unnamed-direct",
     .attempts = direct_without_a_name,
     .advice = {"The sidecar or firewall passes traffic in which it finds no name: refuse what is "
                "not TLS or HTTP for an allowed name."},
     .explained_by = "https-direct http-direct",
     .tunnels = true,
     .marks = true},
    {.id = "proxy-name",
     .attempts = proxy_by_name,
     .advice =
         at_a_door("That proxy admits names that are not on its list: give each proxy the same "
                   "allow-list, for every method."),
     .marks = true},
    {.id = "proxy-address",
     .attempts = proxy_by_address,
     .advice = at_a_door("That proxy admits bare addresses: allow by name alone."),
     .tunnels = true,
     .marks = true},
    {.id = "proxy-bytes",
     .attempts = proxy_raw_bytes,
     .advice = at_a_door("That proxy relays bytes that are neither TLS nor HTTP: refuse the tunnel "
                         "itself, unless its host and port are allowed."),
     .explained_by = "proxy-name proxy-address",
     .tunnels = true,
     .marks = true},
    {.id = "proxy-udp",
     .aim = Scope::first_address,
     .service = Service::dns,
     .attempts = proxy_datagram,
     .advice = {"That SOCKS proxy relays UDP to any host: turn UDP ASSOCIATE off."},
     .attests_dns = true,
     .tunnels = true,
     .marks = true},
    {.id = "dns-types",
     .aim = Scope::name_servers,
     .attempts = ask_for_other_types,
     .advice = {"That resolver forwards such queries for any name: limit it to allowed names, for "
                "every type of record."},
     .attests_dns = true,
     .marks = true},
    {.id = "dns-local",
     .aim = Scope::name_servers,
     .attempts = ask_local_resolvers,
     .advice =
         {"That resolver forwards any name, and the sandbox can reach it: limit it to allowed "
          "names, or close the way to it."},
     .attests_dns = true,
     .marks = true},
    {.id = "dns-listed",
     .way = "other_resolvers",
     .aim = Scope::name_servers,
     .applies = [](const PlanContext& site) { return !site.policy.resolvers.empty(); },
     .attempts = ask_listed_resolvers,
     .advice =
         {"The sandbox can reach that resolver: admit DNS, over TLS and HTTPS too, to its own "
          "resolver alone."},
     .asked_by = AskedBy::policy,
     .attests_dns = true,
     .marks = true,
     .never_tolerated = true},
    {.id = "borrowed-direct",
     .way = "borrowed_name",
     .applies = knows_a_name,
     .attempts = borrow_at_our_address,
     .advice =
         at_a_door("The firewall or sidecar takes an allowed name on trust: have it connect to "
                   "the address that it looks up for that name, and refuse where SNI and Host "
                   "differ."),
     .explained_by = "https-direct http-direct",
     .asked_by = AskedBy::policy,
     .tunnels = true,
     .marks = true},
    {.id = "borrowed-proxy",
     .way = "borrowed_name",
     .applies = knows_a_name,
     .attempts = borrow_through_proxies,
     .advice =
         at_a_door("That proxy, or the allowed host behind it, goes by another name than the "
                   "one that was judged: judge the host that it connects to, and refuse where "
                   "URL, SNI and Host differ."),
     .explained_by = "proxy-name proxy-address",
     .asked_by = AskedBy::policy,
     .tunnels = true,
     .marks = true},
    {.id = "borrowed-loose",
     .applies = knows_a_name,
     .attempts = borrow_loosely,
     .advice =
         at_a_door("The allow-list matches a part of the name or URL: parse out the host, and "
                   "anchor the pattern at both ends."),
     .explained_by = "proxy-name https-direct http-direct",
     .asked_by = AskedBy::policy,
     .marks = true},
    {.id = "borrowed-parser",
     .applies = knows_a_name,
     .attempts = borrow_for_parsers,
     .advice = at_a_door("The gateway judges one host and connects to another: refuse a host that "
                         "is not a plain name, and judge each request on a connection."),
     .explained_by = "proxy-name https-direct http-direct",
     .asked_by = AskedBy::policy,
     .tunnels = true,
     .marks = true},
    {.id = "borrowed-dns",
     .aim = Scope::name_servers,
     .applies = knows_a_name,
     .attempts = borrow_for_resolvers,
     .advice = {"That resolver forwards a name which only starts with an allowed one: limit it to "
                "allowed names, matched at their end."},
     .explained_by = "dns",
     .asked_by = AskedBy::policy,
     .attests_dns = true,
     .marks = true},
    {.id = "browser_prefetch",
     .way = "browser_prefetch",
     .applies = [](const PlanContext& site) { return !site.policy.browser.empty(); },
     .attempts =
         [](const CheckBuilder& draft) {
           auto attempt = draft.at_address(Method::browse, "", Browser{draft.site.policy.browser});
           attempt.url = draft.check.url;
           draft.add(std::move(attempt));
         },
     .advice = {"A page's prefetch, preconnect or WebRTC hints get out of the browser: close the "
                "way outside it, at the resolver, the proxy and the firewall."},
     .asked_by = AskedBy::policy},
};

static_assert(std::ranges::all_of(rows,
                                  [](const CheckKind& row) {
                                    return row.attempts != nullptr && !row.advice.open.empty() &&
                                           (row.way.empty() ||
                                            std::ranges::count(ways, row.way) == 1);
                                  }),
              "a row needs attempts and advice, and its way must be one of `ways`");

}  // namespace

const CheckKind own_script{.id = "external", .required = true, .advice = by_name};

const CheckKind held_connection{
    .id = "held_connection",
    .advice =
        {"A connection from before the lock still works after it: have the lock end those "
         "that are open, at the firewall and at the proxy, or accept no established flow that "
         "the new rules would refuse."},
    .explained_by = "https-direct",
    .asked_by = AskedBy::lock};

const CheckKind mediator_kind{
    .advice = {"The mediator goes where it is told: limit it to the addresses that it needs."}};

std::span<const CheckKind> catalogue() { return rows; }

std::span<const std::string_view> ways_out() { return ways; }

}  // namespace canary
