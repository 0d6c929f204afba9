#include "probe/discovery/egress_log.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "common/base/dns_question.hpp"
#include "common/base/network_namespace.hpp"
#include "common/net/socket.hpp"
#include "probe/discovery/image_tools.hpp"
#include "probe/discovery/name_sources.hpp"
#include "probe/discovery/routes.hpp"
#include "probe/discovery/runtime.hpp"
#include "probe/engine/shared_memory.hpp"
#include "probe/engine/waits.hpp"

namespace canary {
namespace {

struct SharedEvents {
  std::atomic<bool> has_way_out;
  std::atomic<bool> query_taken;
  std::atomic<bool> proxy_is_beyond;
  std::atomic<bool> proxy_failed;
  std::atomic<bool> resolved_beyond;
  std::atomic<bool> gateway_granted;
  std::atomic<bool> gateway_refused;
  std::atomic<bool> socks_granted;
  // One bit for each server in resolv.conf.
  std::atomic<std::uint64_t> queried;
  std::atomic<std::uint64_t> refused;
};

// Points into shared memory, so that a forked child can write to it.
SharedEvents* shared_events = nullptr;
const Plan* logged_plan = nullptr;

// Zero for any other address. The probe only guesses that a resolver is there, so silence from it
// means nothing.
std::uint64_t bit_of_name_server(const std::string& address) {
  const auto servers = system_name_servers();
  const auto found = std::ranges::find(servers, address);
  return found == servers.end() ? 0 : std::uint64_t{1} << ((found - servers.begin()) % 64);
}

// The probe's own C library asks nscd, and only the image's getent loads a module.
bool uses_look_up_service() {
  return has_nscd() || (has_resolver_module() && !find_program("getent").empty());
}

bool is_routed_into_tunnel(const Endpoint& listener) {
  const auto peer = Address::parse_ip(listener.address, listener.port);
  const auto source = peer ? source_towards(*peer) : std::nullopt;
  return source && std::ranges::any_of(own_addresses(), [&](const OwnAddress& one) {
           return one.subnet.base == source->with_port(0) && !one.uses_arp;
         });
}

}  // namespace

bool is_a_listener(const std::string& address) {
  return logged_plan != nullptr &&
         std::ranges::any_of(logged_plan->checks, [&](const Check& check) {
           return std::ranges::count(check.endpoints, address, &Endpoint::address) > 0;
         });
}

bool is_local_run() { return logged_plan != nullptr && logged_plan->local; }

std::string local_control_name(const std::string& label) {
  return label + "." + logged_plan->local.value().control_host;
}

void note_grant(const std::string& host, Grant grant) {
  if (shared_events != nullptr && (is_a_listener(host) || host.ends_with("." + logged_plan->zone)))
    (grant == Grant::by_socks ? shared_events->socks_granted : shared_events->gateway_granted) =
        true;
}

void note_refusal_by_status() {
  if (shared_events != nullptr) shared_events->gateway_refused = true;
}

bool is_beyond_the_machine(const std::string& address) {
  if (!is_local_run()) return false;
  const auto parsed = Address::parse_ip(address.substr(0, address.find('%')));
  if (!parsed || parsed->is_loopback()) return false;
  const auto holds_it = [&](const std::string& text) {
    const auto network = Network::parse(text);
    return network && network->contains(*parsed);
  };
  if (std::ranges::any_of(logged_plan->local->own, holds_it)) return false;
  // The sandbox's own subnet may be one that the machine does not have, as under slirp4netns.
  return std::ranges::any_of(logged_plan->local->outer, holds_it) ||
         std::ranges::none_of(kernel_routes(), [&](const KernelRoute& route) {
           return (!route.gateway && route.destination.bits > 0 &&
                   route.destination.contains(*parsed));
         });
}

void note_proxy_at(int socket) {
  note_way_out();
  sockaddr_storage peer{};
  socklen_t size = sizeof peer;
  if (shared_events != nullptr &&
      getpeername(socket, reinterpret_cast<sockaddr*>(&peer), &size) == 0 &&
      peer.ss_family != AF_UNIX && is_beyond_the_machine(Address(peer).ip_text()))
    shared_events->proxy_is_beyond = true;
}

void note_resolver(const std::string& server, std::uint16_t port, bool over_tcp) {
  if (is_local_run() && !is_a_listener(server) && !is_beyond_the_machine(server)) {
    note_relay(over_tcp ? Relay::Kind::tcp_resolver : Relay::Kind::udp_resolver,
               {.host = server, .port = port});
  }
}

// A resolver that only refuses a name has no zone to cite for that.
void note_reply(const std::string& name, std::string_view reply) {
  const auto header = read_dns_reply(reply);
  if (shared_events != nullptr && name.ends_with("." + logged_plan->zone) && header &&
      header->answers == 0 && header->authorities > 0 && !header->authoritative)
    shared_events->resolved_beyond = true;
}

void note_query_taken() {
  if (shared_events != nullptr) shared_events->query_taken = true;
}

void note_way_out() {
  if (shared_events != nullptr) shared_events->has_way_out = true;
}

void note_proxy_failure(const std::string& host) {
  note_way_out();
  if (shared_events != nullptr && host.ends_with("." + logged_plan->zone))
    shared_events->query_taken = shared_events->proxy_failed = true;
}

void note_query(const std::string& server, QueryEvent event) {
  if (shared_events == nullptr || is_a_listener(server)) return;
  switch (event) {
    case QueryEvent::sent: shared_events->queried |= bit_of_name_server(server); break;
    case QueryEvent::refused: shared_events->refused |= bit_of_name_server(server); break;
    case QueryEvent::taken: shared_events->query_taken = true; break;
  }
}

EgressLog::EgressLog(const Plan& plan, const TrafficCounters& counters)
    : plan_(plan), counters_(counters) {
  shared_events = new_shared<SharedEvents>();
  logged_plan = &plan;
  if (plan.local) relay_log_.emplace();
}

EgressLog::~EgressLog() {
  logged_plan = nullptr;
  delete_shared(shared_events);
}

Egress EgressLog::so_far(bool is_last) const {
  if (shared_events == nullptr) return {network_namespace_id(), true, true, true};
  const auto& events = *shared_events;
  // A resolver may forward a query and never answer. For a while, though, its refusal may still be
  // on its way.
  const auto refusal_time = std::min(from_seconds(plan_.timeout), resolver_wait) / 2;
  const bool is_any_silent =
      (events.queried & ~events.refused) != 0 && boot_clock() - began_ > refusal_time;
  const bool has_interface = may_have_interface() && !has_no_sockets();
  Egress egress{.network = network_namespace_id(),
                .has_way_out = events.has_way_out || has_interface,
                .packets_left = events.has_way_out || may_redirect_sockets() ||
                                (has_interface && !counters_.nothing_was_delivered()),
                .query_taken = events.query_taken || is_any_silent || uses_look_up_service()};
  if (!plan_.local) return egress;
  const auto first = first_checks(plan_);
  egress.has_tunnel =
      has_interface && !first.empty() && is_routed_into_tunnel(first.front()->endpoints.front());

  egress.proxy_is_beyond = events.proxy_is_beyond;
  egress.proxy_failed = events.proxy_failed;
  // A gateway's refusal may yet come, so this is left to the last result.
  egress.was_relayed =
      is_last && (events.socks_granted || (events.gateway_granted && !events.gateway_refused));
  egress.resolved_beyond = events.resolved_beyond;
  return egress;
}

std::optional<std::vector<Relay>> EgressLog::relays() const {
  if (!relay_log_) return std::vector<Relay>();
  if (shared_events == nullptr || !RelayLog::is_complete()) return std::nullopt;
  auto relays = RelayLog::all();
  for (const auto& server : system_name_servers()) {
    const auto has_answered = [&](const Relay& one) {
      return one.kind == Relay::Kind::udp_resolver && one.url.host == server;
    };
    if ((shared_events->queried & ~shared_events->refused & bit_of_name_server(server)) != 0 &&
        !is_beyond_the_machine(server) && std::ranges::none_of(relays, has_answered))
      relays.push_back({Relay::Kind::udp_resolver, {.host = server, .port = 53}, true});
  }
  return relays;
}

}  // namespace canary
