#pragma once

#include <map>
#include <optional>
#include <span>

#include "common/model/gateway_logs/gateway_log.hpp"
#include "common/model/verdict/run_state.hpp"

// Matches a run's sightings with the lines of a gateway's own log, to show which leaks the gateway
// allowed, claimed to deny, or never logged. Each Reconciler is for one thread, and the rest is
// safe on any.
namespace canary {

// What reconciliation needs of one of a run's sightings.
struct Sighting {
  std::string check;
  Depth protocol = Depth::dns;
  Time time;
  std::string source;
  std::string destination;  // with its port
  std::string token;

  // Reads the API's document, which must have its raw bytes.
  void fields(JsonFields& json);
};

// What the gateway logged of a flow.
enum class Logged : std::uint8_t { allowed, denied, missing };
constexpr std::array<std::string_view, 3> logged_names = {"allowed", "denied", "missing"};
constexpr const auto& names_of(Logged /*any*/) { return logged_names; }

// One token's way to the listener, as its deepest sighting shows it.
struct Flow {
  Sighting sighting;
  Logged gateway = Logged::missing;
  std::optional<std::size_t> line;  // in the gateway's log

  void fields(JsonFields& json);
};

// Takes a log's entries in their order, and keeps only the one that tells most about each flow.
class Reconciler {
 public:
  explicit Reconciler(std::span<const Sighting> sightings);

  void take(const GatewayEntry& entry);
  [[nodiscard]] const std::vector<Flow>& flows() const { return flows_; }

 private:
  // Of two lines with the same action, one that has the flow's token is the better.
  using Rank = std::pair<GatewayEntry::Action, bool>;

  void match(std::size_t flow, const GatewayEntry& entry, bool by_token);

  std::vector<Flow> flows_;
  std::vector<std::optional<Rank>> ranks_;  // of each flow's line
  std::multimap<std::string, std::size_t> by_token_;
  std::multimap<std::string, std::size_t> tunnels_by_destination_;
};

// Why there may be other flows than these, with the remedy. Nothing if they are all that the run
// had.
std::optional<std::string> why_flows_may_be_missing(const RunState& state,
                                                    std::span<const Flow> flows);

}  // namespace canary
