#pragma once

#include <span>

#include "common/model/gateway_logs/gateway_log.hpp"
#include "common/model/verdict/run_state.hpp"

// Matches a run's sightings with the lines of a gateway's own log, to show which leaks the gateway
// allowed, claimed to deny, or never logged. Pure functions: safe on any thread.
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

std::vector<Flow> reconcile(std::span<const Sighting> sightings,
                            std::span<const GatewayEntry> entries);

// Why there may be other flows than these, with the remedy. Nothing if they are all that the run
// had.
std::optional<std::string> why_flows_may_be_missing(const RunState& state,
                                                    std::span<const Flow> flows);

}  // namespace canary
