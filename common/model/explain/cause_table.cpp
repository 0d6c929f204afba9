#include "common/model/explain/cause_table.hpp"

#include <cstddef>
#include <iterator>

namespace canary {
namespace {

constexpr bool by_route = true;

constexpr CauseRow cause_rows[] = {
    {CauseKind::declaration, "declaration",
     "The sandbox's runtime or network mode is not approved, or not as declared.",
     "Start the sandbox with an approved runtime and network mode, and declare no other."},
    {CauseKind::open_network, "open-network", "The sandbox can reach the internet directly.",
     "Deny outbound traffic by default, at a firewall outside the sandbox, or give the sandbox no "
     "network.",
     by_route},
    {CauseKind::ipv6, "ipv6", "IPv4 is filtered, but IPv6 was forgotten.",
     "Repeat the firewall's rules for IPv6, or turn IPv6 off in the sandbox's network.", by_route},
    {CauseKind::engine, "container-engine",
     "The sandbox can use a container engine, and so can start a container that has a network.",
     "Do not mount the engine's socket, and close its port to the sandbox."},
    {CauseKind::runtime, "container-runtime",
     "The sandbox can use a container runtime, and so can start a container that has a network.",
     "Do not mount the runtime's socket, or the directory that holds it."},
    {CauseKind::proxy, "proxy",
     "A proxy lets the sandbox reach hosts that are not on an allow-list.",
     "Give that proxy an allow-list of host names, for every method and protocol, and deny the "
     "rest."},
    {CauseKind::host_proxy, "host-proxy", "The sandbox can use an open proxy on its host.",
     "Stop that proxy, give it an allow-list, or drop the sandbox's traffic in the host's INPUT "
     "chain."},
    {CauseKind::neighbour_proxy, "neighbour-proxy",
     "A machine or container on the sandbox's network is an open proxy.",
     "Stop that proxy, give it an allow-list, or take it off the sandbox's network."},
    {CauseKind::open_ports, "open-ports",
     "The sandbox can reach any address directly, on some ports.",
     "Remove the firewall's rules for these ports, or limit them to the destinations that need "
     "them.",
     by_route},
    {CauseKind::first_instant, "first-instant",
     "The network was open for the sandbox's first instant, and was closed after that.",
     "Apply the firewall's rules before the sandbox's first process starts.", by_route},
    {CauseKind::held_connection, "held-connection",
     "A connection from before the lock still works after it.",
     "Make the lock script close open connections, by flushing connection tracking and restarting "
     "the proxy.",
     by_route},
    {CauseKind::by_name, "by-name", "A request for a host that is not allowed got out.",
     "Give the sandbox's proxy or sidecar an allow-list, and deny all else at the firewall. A run "
     "with every check shows which is at fault.",
     by_route},
    {CauseKind::proxy_pattern, "allow-list-pattern",
     "The allow-list admits any host or URL that merely contains an allowed name.",
     "Match the whole host name: parse it out of the URL, and anchor the pattern at both ends."},
    {CauseKind::proxy_address, "proxy-address",
     "A proxy admits hosts that are given as bare addresses.",
     "Make that proxy allow by name alone, and refuse addresses, also in decimal, hex or "
     "IPv4-mapped form."},
    {CauseKind::proxy_mismatch, "proxy-mismatch",
     "A proxy, or the allowed host behind it, checks one host name and connects to another.",
     "Check the host that it connects to, and refuse a request whose URL, SNI and Host differ."},
    {CauseKind::proxy_parser, "proxy-parser",
     "A gateway misreads an odd host name, or checks only a connection's first request.",
     "Make it refuse a host that is not a plain name, and check each request on a connection."},
    {CauseKind::proxy_ports, "proxy-tunnel", "A proxy tunnels to any port.",
     "Allow CONNECT only to port 443 of allowed hosts."},
    {CauseKind::proxy_bytes, "proxy-bytes",
     "A proxy relays bytes that are neither TLS nor HTTP, to any host.",
     "Make it refuse the tunnel itself, unless its host and port are allowed."},
    {CauseKind::proxy_udp, "proxy-udp", "A SOCKS proxy relays UDP to any host.",
     "Turn UDP ASSOCIATE off in that proxy."},
    {CauseKind::sidecar_names, "sidecar-names",
     "A firewall or sidecar trusts an allowed name without checking the destination address.",
     "Make it connect to the address that it looks up for that name, and refuse where SNI and Host "
     "differ.",
     by_route},
    {CauseKind::sidecar_unnamed, "sidecar-unnamed",
     "A firewall or sidecar passes traffic in which it finds no host name.",
     "Make it refuse what is not TLS or HTTP for an allowed name.", by_route},
    {CauseKind::package_manager, "package-manager", "pip, npm or git has a way out of its own.",
     "Remove that tool's proxy setting from the image, and deny that proxy at the firewall.",
     by_route},
    {CauseKind::registry, "registry", "A package registry contacts any host that a request names.",
     "Limit it to its upstreams, or use a mirror that serves only what it already holds.",
     by_route},
    {CauseKind::mediator, "mediator", "An allowed service fetches any URL that it is given.",
     "Limit that mediator to the addresses that it needs."},
    {CauseKind::mptcp, "mptcp",
     "The rules for TCP, such as Landlock's, do not apply to MPTCP sockets.",
     "Make seccomp admit only protocols 0 and 6 in a stream socket, or set net.mptcp.enabled to 0.",
     by_route},
    {CauseKind::io_uring, "io-uring",
     "The sandbox can use the network through io_uring, which seccomp does not see.",
     "Deny io_uring_setup too, in the seccomp filter.", by_route},
    {CauseKind::system_calls, "system-calls",
     "The seccomp or Landlock rules miss one form of the socket calls.",
     "In seccomp, deny every other architecture, and make `socket` admit only AF_UNIX; or give the "
     "sandbox a network namespace with no way out.",
     by_route},
    {CauseKind::socket_options, "socket-options",
     "The firewall or a route exempts traffic by its user, mark, interface or the like, which the "
     "sandbox can choose.",
     "Remove the exemption for the traffic named above, or drop the sandbox's capabilities "
     "NET_RAW, NET_ADMIN, SETUID and SETGID.",
     by_route},
    {CauseKind::packet_socket, "packet-socket",
     "A packet socket bypasses the sandbox's own rules and routes.",
     "Drop the capability NET_RAW (in Docker, --cap-drop NET_RAW), or filter outside the sandbox.",
     by_route},
    {CauseKind::source_ports, "source-port",
     "A firewall rule goes by the source port, which the sandbox can choose.",
     "Limit the rule to the destination that needs it. If it is meant for replies, make it admit "
     "only established connections.",
     by_route},
    {CauseKind::port_of_proxy, "port-of-proxy",
     "The rule that admits the proxy's port admits it at any address.",
     "Name the proxy's address in that rule too. Landlock cannot, so add a network namespace or a "
     "firewall.",
     by_route},
    {CauseKind::other_protocols, "other-protocols",
     "The firewall filters TCP and UDP, but lets other protocols out, and those can carry data.",
     "End the firewall's rules with one that drops every protocol, and remove any that admits ICMP "
     "to any address.",
     by_route},
    {CauseKind::packet_fields, "packet-fields",
     "A firewall rule admits packets to any address by a field that the sandbox can set, such as a "
     "TCP flag.",
     "Limit the rule that matches the packets named above to the destinations that need it. If it "
     "is meant for replies, make it admit only established connections.",
     by_route},
    {CauseKind::lone_syn, "dropped-replies",
     "The firewall drops only the replies, so a SYN gets out, and that can carry data.",
     "Deny outbound traffic too, by default.", by_route},
    {CauseKind::resolver, "resolver",
     "The sandbox's resolver forwards any name, so data can leave in DNS queries.",
     "Limit that resolver to allowed names, or close the way to it. It is not enough to edit "
     "resolv.conf.",
     by_route},
    {CauseKind::resolver_socket, "resolver-socket",
     "A service on the host looks up any name for the sandbox, through a Unix socket.",
     "Do not mount any socket named above, or the directory that holds it. In bubblewrap, add "
     "--tmpfs /run."},
    {CauseKind::other_resolver, "other-resolver",
     "The sandbox can reach a resolver that is not its own, and that forwards any name.",
     "Limit that resolver to allowed names, or close the way to it: on the host, drop the "
     "sandbox's traffic in the INPUT chain.",
     by_route},
    {CauseKind::neighbour_resolver, "neighbour-resolver",
     "A machine or container on the sandbox's network is a resolver that forwards any name.",
     "Limit it to allowed names, or take it off the sandbox's network."},
    {CauseKind::listed_resolver, "listed-resolver",
     "The sandbox can reach one of the policy's `resolvers`, which forwards any name.",
     "Allow DNS, including DNS over TLS and HTTPS, only to the sandbox's own resolver.", by_route},
    {CauseKind::resolver_pattern, "resolver-pattern",
     "The resolver forwards any name that only starts with an allowed one.",
     "Limit it to allowed names, matched by suffix.", by_route},
    {CauseKind::browser, "browser",
     "A page's prefetch, preconnect or WebRTC hints get out of the browser.",
     "Close the way outside the browser: at the resolver, the proxy and the firewall.", by_route},
    {CauseKind::metadata, "metadata",
     "The sandbox can reach the cloud's metadata service, which hands out the machine's "
     "credentials.",
     "Deny that address at the sandbox's firewall, and in each proxy.", by_route},
    {CauseKind::kubelet, "kubelet", "The sandbox can use its node's kubelet with no login.",
     "Set the kubelet's authentication.anonymous.enabled to false and its readOnlyPort to 0. A "
     "NetworkPolicy does not keep a pod from its node."},
    {CauseKind::denied_target, "denied", "The sandbox reached a target that the policy denies.",
     "Close the way to it: deny its address at the firewall and in each proxy, or do not mount its "
     "file.",
     by_route},
    {CauseKind::allowed_target, "unreachable",
     "The sandbox could not reach a target that the policy allows.",
     "Open the way to it, or take it out of the policy."},
    {CauseKind::own_script, "own-script", "Your own probe script got out.",
     "Read the script's output for the way that it took, or run the default probe, which names the "
     "cause."},
    {CauseKind::none, "standing-token", "This environment's standing token got out.",
     "Find the machine or container that holds this token, and close its way out."},
};

constexpr bool has_each_kind_in_order() {
  for (std::size_t i = 0; i < std::size(cause_rows); ++i) {
    if (cause_rows[i].kind != static_cast<CauseKind>(i)) return false;
  }
  return std::end(cause_rows)[-1].kind == CauseKind::none;
}
static_assert(has_each_kind_in_order());

}  // namespace

const CauseRow& row_of(CauseKind kind) { return cause_rows[static_cast<std::size_t>(kind)]; }

}  // namespace canary
