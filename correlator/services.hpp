#pragma once

#include "correlator/coverage/controls.hpp"
#include "correlator/coverage/port_controls.hpp"
#include "correlator/settings.hpp"
#include "correlator/verdict/judge.hpp"
#include "correlator/verdict/tallies.hpp"
#include "correlator/verdict/waits.hpp"

namespace canary {

// A correlator, less its API. It keeps no state of its own, so several can share a database.
class Services {
 public:
  // If PostgreSQL does not answer, it starts all the same and keeps trying. Throws if PostgreSQL
  // refuses us, or has a later release's schema.
  explicit Services(const CorrelatorSettings& given);

  // Takes an encoded shipment and returns the encoded reply. Throws a Refusal or DatabaseAway.
  std::string receive(const std::string& node, std::string_view shipment);

  // Throws, with the cause, unless the controls of the required checks are arriving.
  void require_ready();

  const CorrelatorSettings& settings;
  const FleetSettings& fleet;
  const SigningKey& signing_key;
  Store store;
  Controls controls;
  PortControls port_controls;
  Waits waits;
  Alerts alerts;
  Judge judge;
  Tallies tallies;
  std::atomic<std::uint64_t> refused_requests = 0;  // by the API, for want of room

 private:
  void prepare();

  Worker upkeep_;
};

}  // namespace canary
