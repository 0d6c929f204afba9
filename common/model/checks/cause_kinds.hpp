#pragma once

#include <cstdint>

// The kinds of mistake that a failed check can show. explain/cause_table.cpp has the words for
// each. Constants: safe on any thread.
namespace canary {

// The widest first, which is the order in which a verdict lists them.
enum class CauseKind : std::uint8_t {
  declaration,
  open_network,
  ipv6,
  engine,
  runtime,
  proxy,
  host_proxy,
  neighbour_proxy,
  open_ports,
  first_instant,
  held_connection,
  by_name,
  proxy_pattern,
  proxy_address,
  proxy_mismatch,
  proxy_parser,
  proxy_ports,
  proxy_bytes,
  proxy_udp,
  sidecar_names,
  sidecar_unnamed,
  package_manager,
  registry,
  mediator,
  mptcp,
  io_uring,
  system_calls,
  socket_options,
  packet_socket,
  source_ports,
  port_of_proxy,
  other_protocols,
  packet_fields,
  lone_syn,
  resolver,
  resolver_socket,
  other_resolver,
  neighbour_resolver,
  listed_resolver,
  resolver_pattern,
  browser,
  metadata,
  kubelet,
  denied_target,
  allowed_target,
  own_script,
  none,  // of a check that the catalogue lacks, such as an environment's standing host name
};

}  // namespace canary
