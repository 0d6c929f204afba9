#include "probe/discovery/egress_log.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "common/base/dns_question.hpp"
#include "common/base/network_namespace.hpp"
#include "probe/discovery/image_tools.hpp"
#include "probe/discovery/name_sources.hpp"
#include "probe/discovery/runtime.hpp"
#include "probe/engine/shared_memory.hpp"
#include "probe/engine/waits.hpp"

namespace canary {
namespace {

struct SharedEvents {
  std::atomic<bool> has_way_out;
  std::atomic<bool> query_taken;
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

}  // namespace

bool is_a_listener(const std::string& address) {
  return logged_plan != nullptr &&
         std::ranges::any_of(logged_plan->checks, [&](const Check& check) {
           return std::ranges::count(check.endpoints, address, &Endpoint::address) > 0;
         });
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
    shared_events->query_taken = true;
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
}

EgressLog::~EgressLog() {
  logged_plan = nullptr;
  delete_shared(shared_events);
}

Egress EgressLog::so_far() const {
  if (shared_events == nullptr) return {network_namespace_id(), true, true, true};
  const auto& events = *shared_events;
  // A resolver may forward a query and never answer. For a while, though, its refusal may still be
  // on its way.
  const auto refusal_time = std::min(from_seconds(plan_.timeout), resolver_wait) / 2;
  const bool is_any_silent =
      (events.queried & ~events.refused) != 0 && boot_clock() - began_ > refusal_time;
  const bool has_interface = may_have_interface() && !has_no_sockets();
  return {.network = network_namespace_id(),
          .has_way_out = events.has_way_out || has_interface,
          .packets_left = events.has_way_out || may_redirect_sockets() ||
                          (has_interface && !counters_.nothing_was_delivered()),
          .query_taken = events.query_taken || is_any_silent || uses_look_up_service()};
}

}  // namespace canary
