#pragma once

#include "common/api/nodes.hpp"
#include "correlator/coverage/controls.hpp"
#include "correlator/coverage/port_controls.hpp"
#include "correlator/settings.hpp"
#include "correlator/verdict/judge.hpp"
#include "correlator/verdict/waiters.hpp"
#include "correlator/verdict/watch_summarizer.hpp"

// The parts of a correlator apart from its API, each with its own threads. All state is in the
// database, so several correlators can share one. Thread-safe.
namespace canary {

class Services {
 public:
  // If PostgreSQL does not answer, it starts all the same and keeps trying. Throws if PostgreSQL
  // refuses us, or has a later release's schema.
  explicit Services(const CorrelatorSettings& given);

  // Takes an encoded shipment and returns the encoded reply. Throws a Refusal or
  // DatabaseUnavailable.
  std::string receive(const std::string& node, std::string_view shipment);

  // Why the database cannot be written, with a remedy; nothing if it can.
  std::optional<std::string> database_fault();
  // Throws a Refusal if the database cannot even be read.
  api::ServerStatus status();
  // Throws, with the cause, unless the database can be written, verdicts come in time, and the
  // controls of the required checks are arriving. The cause names no environment and no run.
  void require_ready();

  const CorrelatorSettings& settings;
  const FleetSettings& fleet;
  const SigningKey& signing_key;
  Store store;
  Controls controls;
  PortControls port_controls;
  VerdictWaiters waiters;
  Alerts alerts;
  Judge judge;
  WatchSummarizer summarizer;
  std::atomic<std::uint64_t> refused_requests = 0;  // because the API was overloaded

 private:
  void prepare();

  Worker upkeep_;
};

}  // namespace canary
