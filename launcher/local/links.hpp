#pragma once

#include <string>
#include <vector>

#include "common/base/address.hpp"
#include "common/base/json_fields.hpp"
#include "common/model/plan/local_machine.hpp"

// This machine's links, as `ip` lists them, and which of them lead to the internet. Safe on any
// thread.
namespace canary {

struct LinkAddress {
  std::string local;
  unsigned prefixlen = 0;
  CANARY_FIELDS(local, prefixlen)
};

struct NetworkLink {
  std::uint32_t index = 0;
  std::string name;
  std::string type;  // "ether", "loopback", or that of a tunnel
  std::string kind;  // such as "veth" or "bridge"; empty for hardware
  std::string master;
  std::string hardware_address;
  std::vector<LinkAddress> addresses;

  void fields(JsonFields& json);
};

struct LinkRoute {
  std::string type;  // empty unless it refuses, or is local
  std::vector<std::string> links;
  std::string destination;
  std::string protocol;  // "kernel" for a link's own subnet
  bool has_gateway = false;

  void fields(JsonFields& json);
};

struct MachineLinks {
  std::string range;              // three numbers of a range for documentation, such as "203.0.113"
  bool rules_name_range = false;  // the firewall has a rule for that, and for each of the others
  bool has_ipv4 = false;          // a route to the internet
  bool has_ipv6 = false;
  std::vector<std::string> routed;   // the links that such a route of any table leads to
  std::vector<NetworkLink> uplinks;  // those links, or their ports
  std::vector<NetworkLink> outer;    // the uplinks, and the others that lead to other machines
  std::string other_route;           // see find_other_route()
  LocalMachine machine;
};

// The routes are those that hold the listener's addresses. A pure function.
MachineLinks classify_links(const std::vector<NetworkLink>& links,
                            const std::vector<LinkRoute>& ipv4, const std::vector<LinkRoute>& ipv6);

// A route that takes some public addresses another way than the listener's, as a split tunnel does,
// such as "192.0.2.0/24 through tun0". Empty if there is none. A pure function.
std::string find_other_route(const MachineLinks& links, const std::vector<LinkRoute>& routes);

// Throws a message for the user if `ip` cannot be run.
MachineLinks read_links();

// The listener's addresses for one of the numbers from 1 to 254.
std::vector<Address> listener_addresses(const MachineLinks& links, unsigned number);

}  // namespace canary
