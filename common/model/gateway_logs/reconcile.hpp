#pragma once

#include <span>

#include "common/model/gateway_logs/gateway_log.hpp"
#include "common/model/verdict/run_state.hpp"

namespace canary {

// What reconciliation needs of one of a run's sightings.
struct Sighting {
  std::string check;
  Depth protocol = Depth::dns;
  Time time;
  std::string source;
  std::string destination;  // with its port
  std::string token;
};

// What the gateway logged of a flow.
enum class Logged : std::uint8_t { allowed, denied, missing };

// One token's way to the listener, told by its deepest sighting.
struct Flow {
  Sighting sighting;
  Logged gateway = Logged::missing;
  std::optional<std::size_t> line;  // in the gateway's log
};

std::vector<Flow> reconcile(std::span<const Sighting> sightings,
                            std::span<const GatewayEntry> entries);

// Why there may be other flows than these, with the remedy. Nothing if they are all that the run
// had.
std::optional<std::string> why_flows_may_be_missing(const RunState& state,
                                                    std::span<const Flow> flows);

// From the API's document, which must have its raw bytes.
void from_json(const Json&, Sighting&);
void to_json(Json&, const Flow&);

}  // namespace canary
