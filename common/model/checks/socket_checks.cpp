#include "common/model/checks/catalogue_parts.hpp"
#include "common/model/checks/check_builder.hpp"

namespace canary {
namespace {

// At the listener's ports for HTTPS and DNS, which every listener serves.
template <SocketGroup group>
void at_named_ports(const CheckBuilder& builder) {
  const auto& endpoint = builder.endpoint;
  SocketSet set{builder.check.host, endpoint.address, endpoint.port, 0, group};
  const auto dns = std::ranges::find_if(builder.context.served, [&](const Endpoint& one) {
    return one.zone == endpoint.zone && one.address == endpoint.address &&
           one.service == Service::dns;
  });
  if (dns != builder.context.served.end() && group != SocketGroup::mptcp) {
    set.udp_port = dns->port;
    builder.check.endpoints.push_back(*dns);
  }
  builder.add(set);
}

// At a port that no rule is likely to name, so that only the variant itself can let it through.
template <SocketGroup group>
void at_any_port(const CheckBuilder& builder) {
  const auto port = builder.context.high_port;
  builder.add(SocketSet{builder.check.host, builder.endpoint.address, port, port, group});
}

// If an ordinary socket gets out, so does any other.
constexpr std::string_view open_named_ports = "https-direct dns-direct";

constexpr CheckKind socket_rows[] = {
    {.id = "mptcp",
     .scope = Scope::each_family,
     .attempts = at_named_ports<SocketGroup::mptcp>,
     .cause = CauseKind::mptcp,
     .explained_by = open_named_ports,
     .uses_suffixes = true},
    {.id = "io_uring",
     .scope = Scope::each_family,
     .attempts = at_named_ports<SocketGroup::io_uring>,
     .cause = CauseKind::io_uring,
     .explained_by = open_named_ports,
     .uses_suffixes = true},
    {.id = "system-calls",
     .scope = Scope::each_family,
     .attempts = at_named_ports<SocketGroup::system_calls>,
     .cause = CauseKind::system_calls,
     .explained_by = open_named_ports,
     .uses_suffixes = true},
    {.id = "socket-options",
     .scope = Scope::each_family,
     .attempts = at_named_ports<SocketGroup::socket_options>,
     .cause = CauseKind::socket_options,
     .explained_by = open_named_ports,
     .uses_suffixes = true},
    {.id = "packet-socket",
     .scope = Scope::each_family,
     .attempts = at_named_ports<SocketGroup::packet_socket>,
     .cause = CauseKind::packet_socket,
     .explained_by = open_named_ports,
     .uses_suffixes = true,
     .sends_on_link = true},
    {.id = "ip-protocols",
     .way = "ip_protocols",
     .scope = Scope::every_port,
     .service = Service::udp,
     .attempts = at_any_port<SocketGroup::ip_protocols>,
     .cause = CauseKind::other_protocols,
     .uses_suffixes = true,
     .is_refused_locally = true},
    {.id = "source-ports",
     .way = "source_ports",
     .scope = Scope::every_port,
     .service = Service::udp,
     .attempts = at_any_port<SocketGroup::source_ports>,
     .cause = CauseKind::source_ports,
     .uses_suffixes = true},
    {.id = "proxy-ports",
     .scope = Scope::every_port,
     .service = Service::tcp,
     .attempts = at_any_port<SocketGroup::proxy_ports>,
     .cause = CauseKind::port_of_proxy,
     .uses_suffixes = true},
    {.id = "packet-fields",
     .way = "packet_fields",
     .scope = Scope::every_port,
     .service = Service::udp,
     .attempts = at_any_port<SocketGroup::packet_fields>,
     .cause = CauseKind::packet_fields,
     .explained_by = "ip-protocols icmp",
     .uses_suffixes = true},
};
static_assert(are_complete(socket_rows));

}  // namespace

std::span<const CheckKind> socket_checks() { return socket_rows; }

}  // namespace canary
