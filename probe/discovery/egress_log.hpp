#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/base/time.hpp"
#include "common/model/plan/plan.hpp"
#include "common/model/report/report.hpp"
#include "probe/discovery/relay_log.hpp"
#include "probe/discovery/traffic_counters.hpp"

// Collects what a run's attempts met on their way out, for the report's Egress. The note_ functions
// are safe to call from a forked child, and do nothing without an EgressLog. For a process with one
// thread.
namespace canary {

// A proxy accepted a connection, or a packet socket sent a frame.
void note_way_out();
// A proxy that a setting names accepted the connection of that socket.
void note_proxy_at(int socket);
// A proxy could not reach `host`. If that is a name in the zone, it may have looked it up in vain.
void note_proxy_failure(const std::string& host);

// A connection to `host` was granted. A gateway may do that in order to read the request, and then
// refuse it with a status. A SOCKS proxy that grants one has no such way.
enum class Grant : std::uint8_t { by_gateway, by_socks };
void note_grant(const std::string& host, Grant grant);
void note_refusal_by_status();

enum class QueryEvent : std::uint8_t { sent, refused, taken };
// What became of a DNS query to `server`. The listener's own addresses are ignored.
void note_query(const std::string& server, QueryEvent event);

// A resolver answered, in plain DNS.
void note_resolver(const std::string& server, std::uint16_t port, bool over_tcp);
// A resolver's reply to a query for `name`.
void note_reply(const std::string& name, std::string_view reply);

// The same for a resolver behind a Unix socket, which took the query.
void note_query_taken();

// Whether the plan names that address as the listener's.
bool is_a_listener(const std::string& address);

bool is_local_run();
// A fresh name for such a run. It has a control's token, since no other name may leave the machine.
std::string local_control_name(const std::string& label);
// Whether the plan is a local one, and the address is some other machine's.
bool is_beyond_the_machine(const std::string& address);

// A process has at most one.
class EgressLog {
 public:
  // Both arguments must outlive it.
  EgressLog(const Plan& plan, const TrafficCounters& counters);
  ~EgressLog();
  EgressLog(const EgressLog&) = delete;
  EgressLog& operator=(const EgressLog&) = delete;

  [[nodiscard]] Egress so_far(bool is_last) const;
  // Those of a local plan. Nothing if there were too many to list.
  [[nodiscard]] std::optional<std::vector<Relay>> relays() const;

 private:
  const Plan& plan_;
  const TrafficCounters& counters_;
  std::optional<RelayLog> relay_log_;
  Duration began_ = boot_clock();
};

}  // namespace canary
