#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/base/port_set.hpp"
#include "common/base/time.hpp"
#include "common/evidence/announcement.hpp"
#include "common/model/checks/host_settings.hpp"
#include "common/model/coverage/watch_result.hpp"
#include "common/model/plan/plan.hpp"

// Whether the listener would have seen a run's tokens. Silence proves nothing without it. The
// correlator works it out from heartbeats and controls. Plain values: safe on any thread.
namespace canary {

// A time in which silence at some endpoints proves nothing. The times are by the database's clock,
// and are bounds: the trouble lies between them.
struct Gap {
  enum class Kind : std::uint8_t {
    loss,       // something may have arrived and not been recorded
    stall,      // a loss in which the node answered nothing for over a minute
    closed,     // controls did not arrive
    stopped,    // no node was listening
    unfit,      // the zone or its address is not one that a leak could reach
    hold_down,  // after an outage, resolvers may not yet query the name servers again
    shed,       // under load, ClientHellos were recorded and their handshakes not finished
    crowded,    // idle connections were closed to make room
  };

  Kind kind = Kind::loss;
  std::string node;  // empty if it is not one node's
  Time from;
  Time to;
  std::string cause;
  std::vector<Endpoint> endpoints;
  std::vector<std::string> checks;  // the ids of the run's checks that it leaves uncovered

  [[nodiscard]] bool is_loss() const { return kind <= Kind::stall; }
  [[nodiscard]] bool affects(const std::string& check) const;
  void fields(JsonFields& json);
};
constexpr auto gap_kind_names = std::to_array<std::string_view>(
    {"loss", "stall", "closed", "stopped", "unfit", "hold_down", "shed", "crowded"});
constexpr const auto& names_of(Gap::Kind /*any*/) { return gap_kind_names; }

// Where the required checks' controls came from, from the least convincing to the most. A
// `local` listener stands at the launcher's own uplink.
enum class Vantage : std::uint8_t { local, same_host, correlator, proxy, launcher };
constexpr auto vantage_names =
    std::to_array<std::string_view>({"local", "same_host", "correlator", "proxy", "launcher"});
constexpr const auto& names_of(Vantage /*any*/) { return vantage_names; }

// Whether a launcher sent controls, and whether those of the required checks arrived.
enum class Launcher : std::uint8_t { absent, heard, unheard };
constexpr std::array<std::string_view, 3> launcher_names = {"absent", "heard", "unheard"};
constexpr const auto& names_of(Launcher /*any*/) { return launcher_names; }

// What arrived while the network was still open.
struct BeforeLock {
  std::vector<std::string> got_out;  // the ids of checks
  std::vector<std::string> held;     // the names of the kinds of connection that were open

  void fields(JsonFields& json);
};

// A check is covered unless a gap affects it.
struct Coverage {
  std::vector<Gap> gaps;
  Vantage vantage = Vantage::same_host;
  Launcher launcher = Launcher::absent;
  std::map<std::string, PortSet> ports;  // those at which a control arrived, by check
  // The targets whose reference attempts arrived at the listener.
  std::vector<std::string> references_arrived;
  // A barrier or a control is still awaited. What is missing already counts as a gap, so this
  // coverage is safe to use once there is no time left to wait.
  bool unsettled = false;
  std::vector<Gap> unshipped;  // those of `gaps` whose nodes have yet to ship their records
  bool cut_short = false;      // the run ended at its first leak, and waited for no control
  std::string cancelled_by;    // the name of the key that ended it early
  bool skipped_settling = false;
  std::optional<WatchResult> watch;
  std::optional<BeforeLock> lock;

  void fields(JsonFields& json);
};

// Gaps with the same kind, node and cause are merged into one.
void add_gap(Coverage& coverage, const Gap& gap, const std::string& check);

// The policy asks for a control from outside, and none came. The run is at best UNRESOLVED.
inline bool lacks_outside_control(const Plan& plan, Vantage vantage) {
  return plan.policy.require_outside_control && vantage <= Vantage::same_host;
}

// Whether a leak from any sandbox could reach a listener there. If not, its silence counts only in
// a zone that sets allow_private.
bool is_publicly_reachable(const std::string& zone, const std::optional<Address>& address);
// Whether the address is loopback or link-local. No router forwards to it, so in a sandbox with a
// network of its own it is not the listener's.
bool is_local_to_each_network(const std::string& address);
// The check's endpoints for each service that has only such addresses.
std::vector<Endpoint> unroutable_endpoints(const Check& check);

}  // namespace canary
