#include "listener/everything/free_ports.hpp"

#include <fmt/core.h>
#include <linux/netlink.h>
#include <netinet/in.h>
#include <nftables/libnftables.h>
#include <unistd.h>

#include "common/base/bytes.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"

namespace canary {
namespace {

// Each has an accept queue of its own, and hundreds of sweeps may come at once.
constexpr unsigned listener_count = 16;

// It comes after destination NAT, so that a port which is forwarded to a container stays that
// container's. The first rule about sockets leaves every ordinary socket alone, in any state. The
// second does so for another transparent proxy's. A reply to this host's own connection through
// destination NAT, as to a Kubernetes Service, matches no socket yet, so at the ports that clients
// use only a SYN is taken. Nothing here needs connection tracking, whose table would drop packets
// unseen.
constexpr const char* rule_text = R"(
create table {ip} {table} {{ flags owner; }}
add chain {ip} {table} free_ports {{ type filter hook prerouting priority 100; }}
add rule {ip} {table} free_ports {ip} daddr != {address} accept
add rule {ip} {table} free_ports meta l4proto != tcp accept
add rule {ip} {table} free_ports socket transparent 0 accept
add rule {ip} {table} free_ports socket wildcard <= 1 accept
add rule {ip} {table} free_ports tcp dport {client_ports} tcp flags & (syn | ack) != syn accept
add rule {ip} {table} free_ports meta l4proto tcp tproxy to {target} accept
)";

Descriptor listen_transparently(const Address& address) {
  Descriptor listener(socket(address.family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const auto set = [&](int level, int option, const auto& value) {
    return setsockopt(listener.get(), level, option, &value, sizeof value) == 0;
  };
  sockaddr_storage storage{};
  const auto size = address.to_socket_address(storage);
  // A connection holds its port against any program that would bind it or send from it. With no
  // lingering it lets go at its close, and not a minute later.
  if (!listener || !set(SOL_SOCKET, SO_LINGER, linger{1, 0}) || !set(SOL_SOCKET, SO_REUSEADDR, 1) ||
      !set(SOL_SOCKET, SO_REUSEPORT, 1) ||
      !(address.is_v4() ? set(SOL_IP, IP_TRANSPARENT, 1) : set(SOL_IPV6, IPV6_TRANSPARENT, 1)) ||
      bind(listener.get(), reinterpret_cast<sockaddr*>(&storage), size) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    throw_errno("cannot open a transparent socket");
  }
  return listener;
}

}  // namespace

FreePorts::FreePorts(const Address& address) : rules(nullptr, nft_ctx_free) {
  auto target = address.with_port(0);
  while (listeners.size() < listener_count) {
    listeners.push_back(listen_transparently(target));
    target = local_address(listeners.back());
  }
  // libnftables would end the process if it could not open this socket.
  if (!Descriptor(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_NETFILTER)))
    throw_errno("cannot open a netlink socket");
  rules.reset(nft_ctx_new(NFT_CTX_DEFAULT));
  // The table lasts as long as its socket, which no child process may therefore inherit.
  close_range(3, ~0U, CLOSE_RANGE_CLOEXEC);
  nft_ctx_buffer_error(rules.get());
  const auto range = read_file("/proc/sys/net/ipv4/ip_local_port_range");
  const auto text =
      fmt::format(fmt::runtime(rule_text), fmt::arg("ip", address.is_v4() ? "ip" : "ip6"),
                  fmt::arg("table", "egress_canary_" + to_hex(address.ip_bytes())),
                  fmt::arg("client_ports", replaced(std::string(trim(range)), "\t", "-")),
                  fmt::arg("address", address.ip_text()), fmt::arg("target", target.text()));
  if (nft_run_cmd_from_buffer(rules.get(), text.c_str()) == 0) return;
  throw std::runtime_error("nftables refused its rules (" +
                           printable(split(nft_ctx_get_error_buffer(rules.get()), '\n').front()) +
                           ")");
}

}  // namespace canary
