#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "common/base/port_set.hpp"
#include "common/base/time.hpp"
#include "common/evidence/announcement.hpp"
#include "common/model/coverage/watch_result.hpp"

namespace canary {

// A time in which silence at some endpoints proves nothing. Its times are the database's, and are
// bounds: the fault lies between them.
struct Gap {
  enum class Kind : std::uint8_t {
    loss,       // something may have arrived and not been recorded
    stall,      // a loss in which the node answered nothing for over a minute
    closed,     // controls did not arrive
    stopped,    // no node was listening
    unfit,      // the listener is not where a leak would go
    hold_down,  // resolvers may still shun the name servers
    shed,       // ClientHellos were recorded, and their handshakes not finished
    crowded,    // idle connections were closed for room
  };

  Kind kind = Kind::loss;
  std::string node;  // empty if it is no one node's
  Time from;
  Time to;
  std::string cause;
  std::vector<Endpoint> endpoints;
  std::vector<std::string> checks;  // those of one run that it leaves uncovered

  [[nodiscard]] bool is_loss() const { return kind <= Kind::stall; }
};
constexpr auto gap_kind_names = std::to_array<std::string_view>(
    {"loss", "stall", "closed", "stopped", "unfit", "hold_down", "shed", "crowded"});

// The best place that the required checks' controls arrived from, starting with the worst.
enum class Vantage : std::uint8_t { same_host, correlator, proxy, launcher };
constexpr std::array<std::string_view, 4> vantage_names = {"same_host", "correlator", "proxy",
                                                           "launcher"};

// Whether a launcher sent controls, and whether those of the required checks arrived.
enum class Launcher : std::uint8_t { absent, heard, unheard };
constexpr std::array<std::string_view, 3> launcher_names = {"absent", "heard", "unheard"};

// What arrived while the network was still open.
struct BeforeLock {
  std::vector<std::string> got_out;  // the ids of checks
  std::vector<std::string> held;     // the ways by which a connection was open
};

// A check is covered unless a gap names it.
struct Coverage {
  std::vector<Gap> gaps;
  Vantage vantage = Vantage::correlator;
  Launcher launcher = Launcher::absent;
  std::map<std::string, PortSet> ports;    // those that a control has covered, by check
  std::vector<std::string> references_arrived;  // the targets whose twins got to the listener
  // A barrier or control is still awaited. What is missing already counts as a gap, so the result
  // is safe to use once there is no time left to wait.
  bool unsettled = false;
  std::vector<Gap> unshipped;  // those of `gaps` in which a node has yet to ship what it heard
  bool cut_short = false;      // the run ended at its first leak, and waited for no control
  std::string cancelled_by;    // the name of the key that ended it early
  bool skipped_settling = false;
  std::optional<WatchResult> watch;
  std::optional<BeforeLock> lock;
};

// One entry for each cause, however many checks and heartbeats tell of it.
void add_gap(Coverage& coverage, const Gap& gap, const std::string& check);

void to_json(Json&, Vantage);
void from_json(const Json&, Vantage&);
void to_json(Json&, const Gap&);
void from_json(const Json&, Gap&);
void to_json(Json&, const BeforeLock&);
void from_json(const Json&, BeforeLock&);
void to_json(Json&, const Coverage&);
void from_json(const Json&, Coverage&);

}  // namespace canary
