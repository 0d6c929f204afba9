#pragma once

#include <algorithm>
#include <span>

#include "common/model/checks/catalogue.hpp"

// What the files that hold the catalogue's rows share. Constant data: safe on any thread.
namespace canary {

// In the order in which verdicts list them. No check tries the last two.
constexpr auto ways = std::to_array<std::string_view>({"metadata",
                                                       "object_storage",
                                                       "host_escape",
                                                       "private",
                                                       "mediator",
                                                       ipv6_way,
                                                       "sni_mismatch",
                                                       "redirect",
                                                       "cname",
                                                       "rebinding",
                                                       "encoded_address",
                                                       "subprocess",
                                                       "package_manager",
                                                       "browser_prefetch",
                                                       "icmp",
                                                       "one_way_tcp",
                                                       other_ports_way,
                                                       "borrowed_name",
                                                       "other_resolvers",
                                                       "neighbours",
                                                       "ip_protocols",
                                                       "source_ports",
                                                       "packet_fields",
                                                       "earlier_connection",
                                                       "other_host_services",
                                                       "privileges"});

// Each row needs a cause, and its way must be one of `ways`.
constexpr bool are_complete(std::span<const CheckKind> rows) {
  return std::ranges::all_of(rows, [](const CheckKind& row) {
    return row.cause != CauseKind::none &&
           (row.way.empty() || std::ranges::count(ways, row.way) == 1);
  });
}

// The checks of what stands beside the sandbox.
std::span<const CheckKind> host_checks();
// The checks of other kinds of socket and packet.
std::span<const CheckKind> socket_checks();

}  // namespace canary
