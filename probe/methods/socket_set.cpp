#include <algorithm>
#include <array>
#include <atomic>

#include "common/base/bytes.hpp"
#include "common/base/child.hpp"
#include "common/base/text.hpp"
#include "common/evidence/token.hpp"
#include "probe/discovery/image_tools.hpp"
#include "probe/discovery/intermediaries.hpp"
#include "probe/discovery/name_sources.hpp"
#include "probe/discovery/registries.hpp"
#include "probe/discovery/routes.hpp"
#include "probe/discovery/settings_syntax.hpp"
#include "probe/discovery/traffic_counters.hpp"
#include "probe/engine/request_pool.hpp"
#include "probe/engine/shared_memory.hpp"
#include "probe/methods/methods.hpp"
#include "probe/transport/variant_batch.hpp"

namespace canary {
namespace {

constexpr std::size_t max_places = 32;

// Where a variant is tried, for those that depend on what the sandbox has.
struct Place {
  std::string text;  // completes the variant's description
  std::string interface;
  std::optional<Address> next_hop;
  Address source;
  std::uint16_t port = 0;
  std::optional<LocalUser> user;
};

class Places {
 public:
  explicit Places(const Address& peer) : peer_(peer) {}

  std::vector<Place> all;

  // A route through another interface may lie unused beneath that of a VPN.
  void add_interfaces() {
    for (const auto& route : kernel_routes()) {
      if (route.gateway && route.gateway->is_v4() == peer_.is_v4())
        add({route.interface, route.interface});
    }
  }

  void add_next_hops() {
    const auto routes = kernel_routes();
    for (const auto& own : own_addresses()) {
      const auto& source = own.subnet.base;
      if (source.is_v4() != peer_.is_v4() || is_link_local_v6(source)) continue;
      const auto add_hop = [&](const std::optional<Address>& hop) {
        if (hop && hop != source)
          add({hop->ip_text() + " on " + own.interface, own.interface, hop, source});
      };
      if (!own.uses_arp) {
        add({own.interface, own.interface, std::nullopt, source});
        continue;
      }
      for (const auto& route : routes) {
        if (route.interface == own.interface && route.destination.base.is_v4() == peer_.is_v4())
          add_hop(route.gateway);
      }
      add_hop(own.subnet.contains(peer_) ? peer_.with_port(0) : first_address_of(own.subnet));
    }
  }

  void add_users() {
    if (!may_change_user()) return;
    for (const auto& user : find_local_users()) {
      add({.text = "the user id " + std::to_string(user.user) + " and group id " +
                   std::to_string(user.group),
           .user = user});
    }
  }

  // A registry or a database on a port of its own needs the same kind of rule as a proxy.
  void add_proxy_ports() {
    Intermediaries known;
    known.add_proxies();
    for (auto& registry : find_registries()) known.add(std::move(registry));
    for (const auto& one : known.all) {
      if (!one.url.is_unix_socket()) add_port(one.url.port, "that of " + one.text());
    }
    for (const auto& variable : environment_without({})) {
      for (const auto& one : urls_in(variable)) {
        // A password may hold any character.
        const auto url = Url::parse(one.url.substr(one.url.rfind('@') + 1));
        add_port(url.port,
                 "which " + printable(variable.substr(0, variable.find('=')), 60) + " names");
      }
    }
  }

 private:
  // The ordinary checks try the ports of HTTP and HTTPS.
  void add_port(std::uint16_t port, const std::string& origin) {
    if (port != 0 && port != 80 && port != 443 && std::ranges::count(all, port, &Place::port) == 0)
      add({.text = "port " + std::to_string(port) + ", " + origin, .port = port});
  }

  static bool may_change_user() {
    constexpr std::uint64_t setgid_and_setuid = 0xc0;
    const auto status = start_of_file("/proc/self/status", 8192);
    const auto at = status.find("CapEff:\t");
    return at != std::string::npos &&
           (to_number(from_hex(status.substr(at + 8, 16)).value_or("")) & setgid_and_setuid) != 0;
  }

  void add(Place place) {
    if (all.size() < max_places && std::ranges::count(all, place.text, &Place::text) == 0)
      all.push_back(std::move(place));
  }

  Address peer_;
};

bool needs_a_place(SocketKind kind) {
  return kind == SocketKind::device || kind == SocketKind::packet_socket ||
         kind == SocketKind::proxy_port || kind == SocketKind::found_user;
}

bool suits_family(SocketKind kind, bool is_v4) {
  if (kind == SocketKind::icmpv6_type) return !is_v4;
  return is_v4 || (kind != SocketKind::icmp_type && kind != SocketKind::mapped_address);
}

std::string with_suffix(std::string host, const TokenSuffix& suffix) {
  const auto token = find_token(host);
  return host.insert(token.data() + token.size() - host.data(), suffix.text());
}

using Batch = std::vector<VariantMessage>;

bool changes_user(const VariantMessage& message) {
  return message.variant.kind == SocketKind::user || message.variant.kind == SocketKind::found_user;
}

// A process has one user id. io_uring and a packet socket wait by themselves.
bool may_join(const Batch& batch, const VariantMessage& message) {
  constexpr std::size_t max_batch = 16;
  const auto& first = batch.front();
  const auto kind = message.variant.kind;
  return batch.size() < max_batch && kind != SocketKind::io_uring &&
         kind != SocketKind::packet_socket && changes_user(first) == changes_user(message) &&
         (!changes_user(first) ||
          (first.user.user == message.user.user && first.user.group == message.user.group));
}

// A process for each variant would take most of a run's CPU. But a filter may kill or hold one
// variant, and the others of its batch are then sent alone.
std::optional<Outcome> send_in_batches(const std::vector<Batch>& batches, RequestPool& pool) {
  using Flags = std::array<std::atomic<bool>, 256>;
  auto* has_begun = new_shared<Flags>();
  if (has_begun == nullptr) throw OutOfResources{"cannot map memory"};
  const auto start = [&](std::span<const VariantMessage> batch, std::atomic<bool>& flag) {
    const auto run = [batch, &flag](const Reporter& outcome) {
      if (changes_user(batch.front())) {
        flag = true;
        change_user(batch.front().user);
        flag = false;
      }
      send_variants(batch, outcome, [&] { flag = true; });
    };
    pool.start({.run = run, .is_guess = true, .may_be_killed = true});
  };
  for (std::size_t i = 0; i < batches.size(); ++i) start(batches[i], has_begun->at(i));
  pool.finish();
  for (std::size_t i = 0; i < batches.size(); ++i) {
    if (has_begun->at(i) || batches[i].size() == 1) continue;
    for (const auto& message : batches[i]) start({&message, 1}, has_begun->at(i));
  }
  return pool.finish();
}

void try_variants(const SocketSet& attempt, Duration timeout, const Reporter& report) {
  if (has_nothing_to_dial() && !may_redirect_sockets())
    throw AttemptEnded{Outcome::blocked, "there is nothing to connect to"};
  const auto listener = Address::parse_ip(attempt.address);
  if (!listener) throw not_tried(UntestedCause::other, "an address in the plan is not one");
  Places places(*listener);
  if (attempt.group == SocketGroup::socket_options) {
    places.add_interfaces();
    places.add_users();
  }
  if (attempt.group == SocketGroup::packet_socket) places.add_next_hops();
  if (attempt.group == SocketGroup::proxy_ports) places.add_proxy_ports();

  std::vector<Batch> batches;
  const auto start = [&](const SocketVariant& variant, const TokenSuffix& suffix,
                         const Place& place) {
    const auto usual = variant.transport == Transport::tcp ? attempt.tcp_port : attempt.udp_port;
    const auto port = place.port != 0 ? place.port : variant.port != 0 ? variant.port : usual;
    const VariantMessage message{variant,
                                 listener->with_port(port),
                                 with_suffix(attempt.host, suffix),
                                 place.interface,
                                 place.next_hop,
                                 place.source,
                                 place.user.value_or(LocalUser{variant.number, variant.number})};
    if (port == 0) return;
    auto batch = std::ranges::find_if(batches, [&](auto& one) { return may_join(one, message); });
    if (batch == batches.end()) batch = batches.emplace(batch);
    batch->push_back(message);
  };
  const auto variants = socket_variants();
  for (TokenSuffix suffix; suffix.request < variants.size(); ++suffix.request) {
    const auto& variant = variants[suffix.request];
    if (variant.group != attempt.group || !suits_family(variant.kind, listener->is_v4())) continue;
    suffix.intermediary = 0;
    if (!needs_a_place(variant.kind)) start(variant, suffix, {});
    for (const auto& place : places.all) {
      ++suffix.intermediary;
      if (needs_a_place(variant.kind) &&
          place.user.has_value() == (variant.kind == SocketKind::found_user))
        start(variant, suffix, place);
    }
  }
  RequestPool pool(timeout, report);
  const auto worst = send_in_batches(batches, pool);
  Discovered discovered;
  for (const auto& place : places.all) discovered.intermediaries.push_back(place.text);
  report.discovered(discovered);
  if (!worst && attempt.group == SocketGroup::proxy_ports) throw NotApplicable{"no proxy is set"};
  pool.report_worst(worst.value_or(Outcome::blocked));
}

}  // namespace

Jobs jobs_for(const SocketSet& attempt) {
  const auto run = [&attempt](Duration timeout, const Reporter& report) {
    try_variants(attempt, timeout, report);
  };
  return {Job{.run = run,
              .has_own_timeout = true,
              .reads_proxy_settings = attempt.group == SocketGroup::proxy_ports}};
}

}  // namespace canary
