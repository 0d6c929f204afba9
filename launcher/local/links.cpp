#include "launcher/local/links.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "launcher/containers/tool.hpp"
#include "launcher/local/firewall_rules.hpp"

namespace canary {
namespace {

// RFC 5737 and RFC 3849. No machine on the internet has one.
constexpr const char* documentation_ranges[] = {"203.0.113", "198.51.100", "192.0.2"};
constexpr const char* documentation_prefix = "2001:db8:ca9a:ca9a::";

struct NextHop {
  std::string dev;
  std::string gateway;
  CANARY_FIELDS(dev, gateway)
};

bool is_virtual(const NetworkLink& link) {
  return link.kind == "veth" || (link.kind == "tun" && link.type == "ether");
}

// A bridge's guests bypass its own egress, but not that of its ports.
std::vector<NetworkLink> links_to_tap(const NetworkLink& uplink,
                                      const std::vector<NetworkLink>& all) {
  std::vector<NetworkLink> ports;
  for (const auto& one : all) {
    if (uplink.kind == "bridge" && one.master == uplink.name && !is_virtual(one))
      ports.emplace_back(one).hardware_address = uplink.hardware_address;
  }
  return ports.empty() ? std::vector{uplink} : ports;
}

// Whether it leads only to this machine's own containers and virtual machines.
bool is_inner(const NetworkLink& link, const std::vector<NetworkLink>& all) {
  if (link.kind != "bridge")
    return link.type == "loopback" || link.kind == "dummy" || is_virtual(link);
  return std::ranges::all_of(all,
                             [&](auto& one) { return one.master != link.name || is_virtual(one); });
}

std::vector<std::string> links_of(const std::vector<LinkRoute>& routes) {
  std::vector<std::string> names;
  for (const auto& route : routes) {
    if (route.type.empty()) names.insert(names.end(), route.links.begin(), route.links.end());
  }
  return names;
}

std::string obstacle_among(const std::vector<NetworkLink>& uplinks) {
  if (uplinks.empty()) {
    return "This machine has no default route, so nothing shows what would leave it. Connect it to "
           "a network, and check again.";
  }
  const auto tunnel = std::ranges::find_if(uplinks, [](auto& one) { return one.type != "ether"; });
  if (tunnel == uplinks.end()) return "";
  return "A route to the internet leads into the tunnel " + tunnel->name +
         ", which cannot be tapped. Take it down, or use a hosted listener.";
}

bool holds_public_addresses(const std::string& destination) {
  const auto is_public = [](const Address& address) {
    const auto holds_it = [&](const char* text) {
      return Network::parse(text).value().contains(address);
    };
    // These are for multicast and for benchmarks.
    return !address.is_private() &&
           std::ranges::none_of(std::array{"224.0.0.0/3", "ff00::/8", "198.18.0.0/15"}, holds_it);
  };
  const auto network = Network::parse(destination);
  return network && (is_public(network->at(0)) ||
                     is_public(network->at(static_cast<std::uint32_t>(network->size() - 1))));
}

bool is_in_use(const char* range, const std::vector<NetworkLink>& links) {
  return std::ranges::any_of(links, [&](const NetworkLink& link) {
    return std::ranges::any_of(link.addresses, [&](const LinkAddress& one) {
      return one.local.starts_with(range + std::string("."));
    });
  });
}

}  // namespace

void NetworkLink::fields(JsonFields& json) {
  json("ifindex", index);
  json("ifname", name);
  json("link_type", type);
  json("master", master);
  json("address", hardware_address);
  json("addr_info", addresses);
  json.object("linkinfo", [&](JsonFields& info) { info("info_kind", kind); });
}

void LinkRoute::fields(JsonFields& json) {
  json("type", type);
  std::vector<NextHop> hops(1);
  json("dev", hops.front().dev);
  json("gateway", hops.front().gateway);
  json("nexthops", hops);
  json("dst", destination);
  json("protocol", protocol);
  for (const auto& hop : hops) {
    links.push_back(hop.dev);
    has_gateway |= !hop.gateway.empty();
  }
}

MachineLinks classify_links(const std::vector<NetworkLink>& links,
                            const std::vector<LinkRoute>& ipv4,
                            const std::vector<LinkRoute>& ipv6) {
  MachineLinks found{.has_ipv4 = !links_of(ipv4).empty(),
                     .has_ipv6 = !links_of(ipv6).empty(),
                     .routed = links_of(ipv4) + links_of(ipv6)};
  for (const auto& link : links) {
    const bool is_uplink =
        link.type != "loopback" && std::ranges::count(found.routed, link.name) > 0;
    const bool is_outer = is_uplink || !is_inner(link, links);
    if (is_uplink) std::ranges::copy(links_to_tap(link, links), std::back_inserter(found.uplinks));
    // A guest of a bridge may have IPv6 where this machine has none.
    found.has_ipv6 |= is_uplink && link.kind == "bridge";
    if (is_outer) found.outer.push_back(link);
    for (const auto& [local, bits] : link.addresses) {
      const auto subnet = fmt::format("{}/{}", local, bits);
      if (is_outer) found.machine.outer.push_back(subnet);
      // Every link has the same link-local subnet.
      found.machine.own.push_back(is_outer || local.starts_with("fe80:") ? local : subnet);
    }
  }
  found.machine.obstacle = obstacle_among(found.uplinks);
  return found;
}

std::string find_other_route(const MachineLinks& links, const std::vector<LinkRoute>& routes) {
  for (const auto& route : routes) {
    if (route.protocol == "kernel" || !holds_public_addresses(route.destination)) continue;
    for (const auto& name : links_of({route})) {
      const bool leads_out =
          route.has_gateway || std::ranges::count(links.outer, name, &NetworkLink::name) > 0;
      if (leads_out && !name.empty() && std::ranges::count(links.routed, name) == 0)
        return route.destination + " through " + name;
    }
  }
  return "";
}

MachineLinks read_links() {
  const Tool ip{"ip"};
  if (!ip.is_installed() || !Tool{"tc"}.is_installed()) {
    throw std::runtime_error(
        "--local needs the programs ip and tc on PATH.\nInstall iproute2; on Fedora, iproute-tc.");
  }
  const auto list = [&](const Words& arguments) {
    const auto reply = ip.call(Words{"-json"} + arguments);
    return reply.output.empty() ? "[]" : reply.output;  // as for a family that the kernel lacks
  };
  const auto routes_to = [&](const char* family, const std::string& address) {
    return ip.parse<std::vector<LinkRoute>>(
        list({family, "route", "show", "table", "all", "match", address}));
  };
  const auto links = ip.parse<std::vector<NetworkLink>>(list({"-details", "address", "show"}));
  const auto rules = firewall_rules();
  const auto is_named = [&](const char* one) { return singles_out(rules, one); };
  const std::string range = std::ranges::min(documentation_ranges, {}, [&](const char* one) {
    return std::pair(is_in_use(one, links), is_named(one));
  });
  auto found =
      classify_links(links, routes_to("-4", range + ".128"), routes_to("-6", documentation_prefix));
  for (const char* family : {"-4", "-6"}) {
    if (!found.other_route.empty()) break;
    found.other_route = find_other_route(
        found, ip.parse<std::vector<LinkRoute>>(list({family, "route", "show", "table", "all"})));
  }
  found.range = range;
  found.rules_name_range = is_named(range.c_str());
  return found;
}

std::vector<Address> listener_addresses(const MachineLinks& links, unsigned number) {
  std::vector<Address> addresses;
  const auto add = [&](const std::string& start) {
    addresses.push_back(Address::parse_ip(start + std::to_string(number)).value());
  };
  if (links.has_ipv4 || !links.has_ipv6) add(links.range + ".");
  if (links.has_ipv6) add(documentation_prefix);
  return addresses;
}

}  // namespace canary
