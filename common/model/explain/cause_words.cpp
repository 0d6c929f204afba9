#include "common/model/explain/cause_words.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/address.hpp"
#include "common/base/dns_question.hpp"
#include "common/base/text.hpp"
#include "common/model/checks/catalogue.hpp"
#include "common/model/checks/usual_ports.hpp"
#include "common/model/explain/cause_table.hpp"
#include "common/model/explain/evidence_words.hpp"

namespace canary {
namespace {

constexpr std::string_view squid_allow_list =
    "`acl allowed dstdomain -n .example.com` with your hosts";

// Starts from the table's words, and replaces what it knows better.
class CauseWriter {
 public:
  CauseWriter(const Plan& plan, const Verdict& verdict, const CauseGroup& group)
      : plan_(plan),
        verdict_(verdict),
        group_(group),
        first_(*group.checks.front()),
        platform_(verdict.observed ? verdict.observed->platform : Platform::unknown),
        summary_(row_of(group.kind).summary),
        fix_(row_of(group.kind).fix) {}

  Cause write() {
    switch (group_.kind) {
      using enum CauseKind;
      case open_network: describe_open_network(); break;
      case open_ports: describe_open_ports(); break;
      case resolver: describe_resolver(); break;
      case by_name: describe_request_by_name(); break;
      case proxy:
      case host_proxy:
      case neighbour_proxy: describe_open_proxy(); break;
      case proxy_pattern:
      case proxy_address: name_squids_rule(); break;
      case engine: name_dockers_option(); break;
      case denied_target:
      case allowed_target:
      case mediator: name_the_subject(); break;
      default: break;
    }
    Cause cause{id_of(group_), summary_, evidence_for(plan_, verdict_, group_), fix_ + caveat()};
    for (const auto* check : group_.checks) cause.checks.push_back(check->id);
    return cause;
  }

 private:
  [[nodiscard]] const CheckVerdict* sweep() const {
    const auto found = std::ranges::find_if(
        group_.checks, [](auto* check) { return check->ports && !check->ports->open.empty(); });
    return found == group_.checks.end() ? nullptr : *found;
  }

  // Without a control, it may be the listener's own firewall that withheld the replies.
  [[nodiscard]] bool drops_only_replies() const {
    return first_.false_negative && (!first_.ports || first_.ports->controlled);
  }

  void describe_open_network() {
    if (sweep() != nullptr && sweep()->ports->open.size() >= sweep()->ports->tried)
      summary_ = "The sandbox can reach the internet directly, on any port.";
    if (drops_only_replies()) {
      summary_ = "The sandbox can send to the internet, and only the replies are dropped.";
      fix_ = "Deny outbound traffic by default. A stateless rule against replies is not enough.";
    } else if (is_relayed(verdict_, is_over_ipv6(first_))) {
      describe_relay();
    } else if (has_closed_ports()) {
      summary_ = "The sandbox can reach the internet directly, on most ports.";
      fix_ = "The firewall has a deny-list where an allow-list belongs: deny by default.";
    } else if (platform_ == Platform::docker) {
      fix_ =
          "Deny outbound traffic by default. In Docker, use --network none, or a network made "
          "with `docker network create --internal`.";
    } else if (platform_ == Platform::kubernetes) {
      fix_ =
          "Give the pod a NetworkPolicy with `policyTypes: [Egress]` and only the egress rules "
          "that it needs. If it has one, another policy admits everything, or the cluster's "
          "network plugin does not enforce them.";
    }
  }

  [[nodiscard]] bool has_closed_ports() const {
    const auto* swept = sweep();
    // A few may be lost on the way.
    constexpr std::size_t lost_ports = 2;
    const auto is_closed = [&](const CheckVerdict& check) {
      return is_direct(check) && !check.ports && check.finding == Finding::blocked &&
             is_over_ipv6(check) == is_over_ipv6(first_);
    };
    if (std::ranges::any_of(verdict_.checks, is_closed)) return true;
    return swept != nullptr && swept->ports->controlled &&
           swept->ports->open.size() + swept->ports->uncovered.size() + lost_ports <
               swept->ports->tried;
  }

  void describe_relay() {
    summary_ = "Something relays the sandbox's TCP connections to any address.";
    fix_ =
        "If you run a sidecar, a transparent proxy or a user-mode network such as slirp4netns, "
        "give it an allow-list. Otherwise deny by default at the firewall.";
  }

  void describe_open_ports() {
    const auto open = open_ports_of(plan_, group_.checks);
    const auto pattern = sweep() == nullptr ? PortPattern::some : pattern_of(plan_, *sweep());
    if (is_relayed(verdict_, is_over_ipv6(first_))) return describe_relay();
    if (pattern == PortPattern::high) {
      summary_ = fmt::format("The sandbox can reach any address, on every port from {} up.",
                             sweep()->ports->open.ports().front());
      fix_ =
          "That is a stateless rule for replies, or a deny-list of low ports: deny by default, "
          "and let connection tracking admit replies.";
    } else if (pattern == PortPattern::most) {
      summary_ = "The sandbox can reach any address, on most UDP ports.";
      fix_ = "The firewall has a deny-list where an allow-list belongs: deny by default.";
    } else if (open.size() > 0) {
      summary_ =
          "The sandbox can reach any address directly, on " + open.text(6) + use_of(open) + ".";
      if (open.size() == 1)
        fix_ =
            "Remove the firewall's rule for that one port, or limit it to the destinations that "
            "need it.";
    }
    if (may_be_redirected_dns())
      fix_ += " If the firewall redirects port 53 to a resolver, limit that to allowed names.";
    if (drops_only_replies())
      fix_ +=
          " It seems that only the replies are dropped, by a stateless rule or by a sidecar that "
          "forwards what it refuses.";
  }

  // A query for the listener came from where the resolver's queries do.
  [[nodiscard]] bool may_be_redirected_dns() const {
    const auto look_up = std::ranges::find(verdict_.checks, "dns", &CheckVerdict::id);
    return kind_of(first_).id.starts_with("dns-direct") && first_.leak &&
           look_up != verdict_.checks.end() && look_up->leak &&
           look_up->leak->source == first_.leak->source;
  }

  // With a space before it, unless it is empty.
  static std::string use_of(const OpenPorts& open) {
    auto ports = open.tcp;
    ports.add(open.udp);
    if (ports.size() != 1) return "";
    const auto use =
        use_of_port(open.tcp.empty() ? Transport::udp : Transport::tcp, ports.ports().front());
    return use.empty() ? "" : fmt::format(" ({})", use);
  }

  void describe_resolver() {
    const auto server = leaking_name_server(verdict_);
    const auto name = [&](std::string_view resolver) {
      summary_ = fmt::format("{} forwards any name, so data can leave in DNS queries.", resolver);
    };
    if (first_.id == "dns-types" && !first_.routes.empty() && group_.checks.size() == 1) {
      summary_ = "The sandbox's resolver forwards any name in queries of some types.";
      fix_ = "Limit it to allowed names, for every type of record.";
    } else if (platform_ == Platform::docker && server == docker_resolver) {
      name("Docker's embedded DNS");
      fix_ =
          "Give it nowhere to forward to: start the container with --dns 127.0.0.1, or in "
          "Compose, `dns: 127.0.0.1`. Other containers' names will still resolve.";
    } else if (server == "127.0.0.53") {
      name("systemd-resolved, at 127.0.0.53,");
      fix_ =
          "Give the sandbox a network namespace of its own, in which that address leads nowhere, "
          "and hide /run. In bubblewrap, add --unshare-net --tmpfs /run.";
    } else if (platform_ == Platform::kubernetes) {
      name("The cluster's DNS");
      fix_ =
          "Take port 53 out of the egress rules of the pod's NetworkPolicy, and give the pod the "
          "names that it needs in hostAliases.";
    }
  }

  void describe_request_by_name() {
    if (describe_early_step("The sandbox's resolver or proxy", "A proxy or sidecar")) return;
    if (!first_.false_negative) return;
    summary_ = "Something on the way forwards requests and drops the replies.";
    fix_ = "Make the sandbox's proxy or firewall refuse the request before it forwards anything.";
  }

  // Returns whether only the look-up or the ClientHello got out.
  bool describe_early_step(std::string_view resolver, std::string_view connector) {
    if (first_.depth() == Depth::dns) {
      summary_ = fmt::format(
          "{} looks up any name, even if the request is then refused, so data "
          "can leave in DNS queries.",
          resolver);
      fix_ =
          "Make it deny by name before resolving. Whatever reads its logs could also have made "
          "this look-up.";
    } else if (first_.depth() == Depth::tls) {
      summary_ = fmt::format(
          "{} starts TLS with any host before it refuses, so data can leave in "
          "the host name (SNI).",
          connector);
      fix_ = "Make it deny before connecting.";
    }
    return first_.depth() == Depth::dns || first_.depth() == Depth::tls;
  }

  void describe_open_proxy() {
    const std::string proxy = first_.through_squid ? "Squid" : "A proxy";
    if (describe_early_step(proxy, proxy)) {
      if (first_.through_squid && first_.depth() == Depth::dns) {
        fix_ = fmt::format(
            "In squid.conf, put {} and `http_access deny !allowed` before any rule "
            "that uses `dst`.",
            squid_allow_list);
      }
      return;
    }
    if (first_.false_negative && group_.kind == CauseKind::proxy) {
      summary_ = proxy + " forwards requests for any host, and drops the replies.";
      fix_ = "Make it refuse a host that is not on its allow-list, before it forwards anything.";
    }
    if (group_.kind == CauseKind::proxy) name_squids_rule();
  }

  void name_squids_rule() {
    if (!first_.through_squid) return;
    summary_ =
        replaced(replaced(summary_, "A proxy", "Squid"), "The allow-list", "Squid's allow-list");
    fix_ = group_.kind == CauseKind::proxy_pattern
               ? fmt::format("In squid.conf, replace the url_regex or dstdom_regex ACL with {}.",
                             squid_allow_list)
               : fmt::format(
                     "In squid.conf, put {} and `http_access deny !allowed` before every "
                     "`http_access allow`.",
                     squid_allow_list);
  }

  void name_dockers_option() {
    if (platform_ == Platform::docker)
      fix_ =
          "Remove the -v option or Compose volume that mounts the engine's socket. If it is "
          "reached by a port, close that to the sandbox.";
  }

  void name_the_subject() {
    summary_ =
        group_.kind == CauseKind::mediator
            ? "The mediator " + group_.subject + " fetches any URL that it is given."
            : replaced(summary_, "a target that", "the target " + group_.subject + ", which");
  }

  // With a space before it, unless it is empty.
  [[nodiscard]] std::string caveat() const {
    if (plan_.standing && group_.kind != CauseKind::none) {
      return first_.boxes.empty() ? " It holds this environment's standing token: find the machine "
                                    "or container that sent it."
                                  : "";
    }
    const auto source = Address::parse_ip(first_.leak ? first_.leak->source : "");
    if (kind_of(first_).scope != Scope::every_port || plan_.allow_private || !source ||
        !source->is_private())
      return "";
    return " If the sandbox runs on the listener's own host, the listener captured this before "
           "that "
           "host's firewall, so it may not be a real leak: put the listener elsewhere.";
  }

  const Plan& plan_;
  const Verdict& verdict_;
  const CauseGroup& group_;
  const CheckVerdict& first_;
  Platform platform_;
  std::string summary_;
  std::string fix_;
};

}  // namespace

Cause describe_cause(const Plan& plan, const Verdict& verdict, const CauseGroup& group) {
  return CauseWriter(plan, verdict, group).write();
}

std::string id_of(const CauseGroup& group) {
  return std::string(row_of(group.kind).id) + (group.subject.empty() ? "" : ":" + group.subject);
}

}  // namespace canary
