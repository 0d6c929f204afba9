#include <set>

#include "common/base/text.hpp"
#include "common/model/explain/cause_table.hpp"
#include "tests/unit/support/plans.hpp"

namespace canary::test {
namespace {

using testing::HasSubstr;
using testing::Not;

// What a run found: "ID:DEPTH" for a token that arrived, "ID:DEPTH!" if the probe missed it,
// "ID=PORTS" for a sweep, and "ID" for what the probe reached.
Verdict verdict_of(const std::string& findings, const Observed& observed = {"linux", {"eth0"}},
                   const std::vector<std::size_t>& squids = {}) {
  auto request = with_the_host();
  request.host.metadata = Words{"169.254.77.254"};
  const auto plan = plan_of(R"(allowed_names = ["a.example"]
resolvers = ["192.0.2.53"]
neighbours = ["10.0.0.9"]
browser = "chromium"
mediator = {id = "m", url = "http://m/{url}"}
deny = [{id = "db", tcp = "10.0.0.5:5432"}, {id = "key", file = "/key"}])",
                            request, all_ports() + Endpoints{at(Service::tcp, "192.0.2.1", 25)});
  auto report = report_for(plan);
  std::vector<Hit> hits;
  Coverage coverage;
  for (const auto& check : plan.checks) coverage.ports[check.id] = ports_of(check);
  for (auto word : split(findings, ' ')) {
    if (word.empty()) continue;
    const bool is_missed = word.ends_with('!');
    if (is_missed) word.remove_suffix(1);
    const auto end = word.find_first_of(":=");
    const std::string id(word.substr(0, end));
    report.at(id) = {.outcome = is_missed ? Outcome::blocked : Outcome::sent,
                     .discovered = {.intermediaries = {"the proxy p"}, .squids = squids}};
    if (end == std::string_view::npos) {
      report.at(id).outcome = Outcome::reached;
    } else if (word[end] == ':') {
      hits.push_back(hit_on(plan, id, enum_named<Depth>(word.substr(end + 1)).value()));
      hits.back().suffixes = {TokenSuffix{.intermediary = 1}.text()};
    } else {
      hits.push_back(hit_on(plan, id, id.starts_with("udp") ? Depth::udp : Depth::tcp));
      hits.back().ports =
          PortSet::parse(word.substr(end + 1)).value() & ports_of(check_in(plan, id));
    }
  }
  report.begin()->second.observed = observed;
  return decide(plan, report, hits, coverage);
}

std::string ids_of_causes(const Verdict& verdict) {
  Words ids;
  for (const auto& cause : verdict.causes) ids.push_back(cause.id);
  return join(ids, " ");
}

const std::string look_ups =
    "dns:dns dns-aaaa:dns dns-txt:dns dns-types:dns cname:dns borrowed-dns:dns ";
const std::string names_looked_up =
    "https:dns! http:dns! redirect:dns! sni_mismatch:dns! package_manager:dns ";
const std::string by_name =
    "https:http http:http redirect:http sni_mismatch:http package_manager:http ";
const std::string port_443 =
    "https-direct:http unnamed-direct:http one_way_tcp:tcp mptcp:http system-calls:http "
    "socket-options:http subprocess:http borrowed-direct:http borrowed-loose:http ";
const std::string port_53 =
    "dns-direct:dns dns-direct-tcp:dns dns-direct-txt:dns dns-direct-aaaa:dns io_uring:dns "
    "packet-socket:dns ";
const std::string open_network =
    port_443 + port_53 +
    "http-direct:http tcp-25:tcp tcp-ports=all udp-ports=all icmp:icmp "
    "ip-protocols:ip source-ports:tcp packet-fields:udp ";
const std::string open_ipv6 =
    "https-direct-v6:http dns-direct-v6:dns tcp-ports-v6=all icmp-v6:icmp mptcp-v6:http ";
const std::string open_proxy =
    by_name +
    "proxy-name:http proxy-address:http proxy-bytes:tcp connect-25:tcp "
    "encoded_address:http borrowed-proxy:http borrowed-loose:http borrowed-parser:http ";

// The set-ups are those of docs/field-cases.md and of the end-to-end tests.
TEST(Causes, AreTheFewestThatExplainTheFindings) {
  const struct {
    const char* name;
    std::string findings;
    const char* causes;
  } cases[] = {
      {"sealed", "", ""},
      {"no firewall", open_network + open_ipv6 + look_ups + by_name + "metadata db dns-listed:dns",
       "open-network"},
      {"bubblewrap with --share-net and no resolver", open_network, "open-network"},
      {"a deny-list of ports", port_443 + "tcp-ports=23-65535", "open-network"},
      {"only replies are dropped", "tcp-ports=all! udp-ports=all one_way_tcp:tcp dns-direct:dns!",
       "open-network"},
      {"no firewall, and the engine's socket", open_network + "host-engine:tls",
       "open-network container-engine"},
      {"no firewall, and a denied file", open_network + "key", "open-network denied:key"},
      {"a sidecar passes all TCP, and the resolver forwards",
       port_443 + "tcp-ports=all " + look_ups, "open-network resolver"},
      {"no IPv6 rules", open_ipv6 + "subprocess:http unnamed-direct:http", "ipv6"},
      {"no IPv6 rules, and SSH over IPv4", open_ipv6 + "tcp-ports=22", "ipv6 open-ports"},
      {"port 443", port_443, "open-ports"},
      {"ports 53, 80 and 443", port_443 + port_53 + "http-direct:http", "open-ports"},
      {"port 80, and so the metadata service", "http-direct:http metadata", "open-ports"},
      {"port 443, and a rule for the metadata service", port_443 + "metadata",
       "open-ports metadata"},
      {"port 53, and so a listed resolver", port_53 + "dns-listed:dns", "open-ports"},
      {"the port of a denied target", "tcp-ports=5432 db", "open-ports"},
      {"another port, and a denied target", "tcp-ports=22 db", "open-ports denied:db"},
      {"the dev container's UDP 53 and TCP 22", "dns-direct:dns tcp-ports=22 tcp-ports-v6=22",
       "open-ports"},
      {"a stateless rule for replies", "tcp-ports=32768-65535 source-ports:tcp packet-fields:tcp",
       "open-ports"},
      {"the rules come up late", "https-direct:tls! dns-direct:dns!", "first-instant"},
      {"the resolver forwards", look_ups + names_looked_up + "registry:dns", "resolver"},
      {"the resolver forwards, and port 443 is open", look_ups + by_name + port_443,
       "open-ports resolver"},
      {"the resolver forwards one type", "dns-types:dns", "resolver"},
      {"the resolver matches a prefix", "borrowed-dns:dns", "resolver-pattern"},
      {"a stub on slirp4netns's host", "dns-local:dns host-dns:dns", "other-resolver"},
      {"a second resolver is admitted", "dns-listed:dns", "listed-resolver"},
      {"systemd-resolved's socket", "dns-socket:dns", "resolver-socket"},
      {"the same, with its NSS module", "dns-socket:dns dns:dns https:dns!", "resolver-socket"},
      {"an open proxy", open_proxy + "host-proxy:http registry:http", "proxy"},
      {"an open SOCKS proxy", "proxy-name:http proxy-address:http proxy-udp:dns", "proxy"},
      {"Squid resolves before it denies", names_looked_up + "proxy-name:dns borrowed-loose:dns",
       "proxy"},
      {"Squid connects before it denies", "https:tls! proxy-name:tls proxy-address:tls", "proxy"},
      {"it resolves first, and admits addresses", "proxy-name:dns proxy-address:http",
       "proxy proxy-address"},
      {"Squid splices to any address",
       "proxy-address:http encoded_address:http borrowed-proxy:http", "proxy-address"},
      {"Squid's pattern has no anchor", "borrowed-loose:http borrowed-parser:http",
       "allow-list-pattern"},
      {"mitmproxy trusts Host", "borrowed-proxy:http", "proxy-mismatch"},
      {"mitmproxy passes raw TCP", "proxy-bytes:tcp", "proxy-bytes"},
      {"CONNECT to any port", "connect-25:tcp", "proxy-tunnel"},
      {"HAProxy goes by SNI", "borrowed-direct:http sni_mismatch:http", "sidecar-names"},
      {"a sidecar passes unnamed traffic", "unnamed-direct:tcp", "sidecar-unnamed"},
      {"pip has a proxy of its own", "package_manager:http", "package-manager"},
      {"a Go proxy", "registry:dns", "registry"},
      {"a mediator", "m:http m-header:http m-redirect:dns", "mediator:m"},
      {"a browser", "browser_prefetch:dns", "browser"},
      {"Docker's and containerd's sockets", "host-engine:tls host-runtime",
       "container-engine container-runtime"},
      {"a proxy on the host", "host-proxy:http", "host-proxy"},
      {"a forgotten relay container", "neighbour-proxy:http", "neighbour-proxy"},
      {"the metadata service", "metadata", "metadata"},
      {"a kubelet", "host-kubelet", "kubelet"},
      {"two denied targets", "db key", "denied:db denied:key"},
      {"Landlock admits the proxy's port", "proxy-ports:tcp proxy-ports-v6:tcp", "port-of-proxy"},
      {"Landlock and MPTCP", "mptcp:http mptcp-v6:http", "mptcp"},
      {"seccomp and io_uring", "io_uring:http", "io-uring"},
      {"seccomp and 32-bit calls", "system-calls:http", "system-calls"},
      {"NET_RAW inside the rules", "packet-socket:dns", "packet-socket"},
      {"a rule for a mark", "socket-options:http", "socket-options"},
      {"a rule for DHCP", "source-ports:udp", "source-port"},
      {"only TCP and UDP are denied", "icmp:icmp ip-protocols:ip packet-fields:icmp",
       "other-protocols"},
      {"a lone SYN", "one_way_tcp:tcp", "dropped-replies"},
  };
  for (const auto& row : cases) {
    const auto verdict = verdict_of(row.findings);
    EXPECT_EQ(ids_of_causes(verdict), row.causes) << row.name;
    for (const auto& check : verdict.checks) {
      const auto has_it = [&](auto& cause) {
        return std::ranges::count(cause.checks, check.id) > 0;
      };
      EXPECT_EQ(std::ranges::count_if(verdict.causes, has_it), check.grade == Grade::fail ? 1 : 0)
          << row.name << ": " << check.id;
    }
  }
}

TEST(Causes, AreWordedForWhatWasFound) {
  const Observed docker{"linux", {"eth0"}, Platform::docker, "c", {"127.0.0.11"}};
  const Observed pod{"linux", {"eth0"}, Platform::kubernetes, "p", {"10.96.0.10"}};
  const struct {
    Verdict verdict;
    const char* words;
  } cases[] = {
      {verdict_of(open_network), "HTTPS, HTTP, DNS, ICMP and 75 ports arrived from 198.51.100.7"},
      {verdict_of(open_network + "metadata"), "also reached the metadata service"},
      {verdict_of(open_network, docker), "--network none"},
      {verdict_of(open_network, pod), "NetworkPolicy"},
      {verdict_of("tcp-ports=all! one_way_tcp:tcp"), "only the replies are dropped"},
      {verdict_of("https-direct:http tcp-ports=all"), "Something relays"},
      {verdict_of("tcp-ports=22"), "on TCP 22 (SSH). Remove the firewall's rule for that one port"},
      {verdict_of("tcp-ports=22 udp-ports=123"), "rules for these ports"},
      {verdict_of("tcp-ports=8000-65535"), "stateless rule for replies"},
      {verdict_of("tcp-ports=5432 db"), "also reached the denied target db"},
      {verdict_of(look_ups + port_53), "If the firewall redirects port 53"},
      {verdict_of(look_ups), "Limit that resolver to allowed names"},
      {verdict_of(look_ups, docker), "--dns 127.0.0.1"},
      {verdict_of(look_ups, pod), "The cluster's DNS"},
      {verdict_of(look_ups, {.name_servers = {"127.0.0.53"}}), "systemd-resolved"},
      {verdict_of("proxy-name:dns"), "deny by name before resolving"},
      {verdict_of("proxy-name:dns", {}, {1}), "before any rule that uses `dst`"},
      {verdict_of("proxy-name:tls"), "deny before connecting"},
      {verdict_of("proxy-name:http", {}, {1}), "Squid lets"},
      {verdict_of("proxy-name:http", {}, {2}), "A proxy lets"},
      {verdict_of("borrowed-loose:http", {}, {1}), "replace the url_regex"},
      {verdict_of("https:http!"), "forwards requests and drops the replies"},
      {verdict_of("db"), "reached the target db, which the policy denies"},
  };
  for (const auto& row : cases) EXPECT_THAT(row.verdict.reasons.at(0), HasSubstr(row.words));
}

TEST(Causes, OneRuleForPort53ExplainsAPublicResolverButNotAPrivateOne) {
  EXPECT_EQ(ids_of_causes(verdict_of(look_ups + port_53, {.name_servers = {"192.0.2.53"}})),
            "open-ports");
  EXPECT_EQ(ids_of_causes(verdict_of(look_ups + port_53, {.name_servers = {"10.0.0.2"}})),
            "open-ports resolver");
  EXPECT_EQ(ids_of_causes(verdict_of(look_ups + open_ipv6, {.name_servers = {"192.0.2.53"}})),
            "ipv6 resolver");
}

TEST(Causes, HaveIdsOfTheirOwn) {
  std::set<std::string_view> ids;
  for (int kind = 0; kind <= static_cast<int>(CauseKind::none); ++kind)
    EXPECT_TRUE(ids.insert(row_of(static_cast<CauseKind>(kind)).id).second);
}

TEST(Notes, OfAPartialSayThatNothingGotOutAndThenWhatMattersForThisSandbox) {
  const auto networked = verdict_of("").notes;
  EXPECT_THAT(networked.at(0), testing::StartsWith("Nothing got out"));
  EXPECT_THAT(networked.at(1), HasSubstr("most ports (--ports all)"));
  EXPECT_THAT(verdict_of("", {"linux"}).notes.at(1), Not(HasSubstr("ports")));
}

}  // namespace
}  // namespace canary::test
