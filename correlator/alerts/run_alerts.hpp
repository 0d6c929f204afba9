#pragma once

#include <map>
#include <string>
#include <vector>

#include "correlator/runs/runs.hpp"

// Decides which alerts a run is due, and words them. Pure, and safe on any thread.
namespace canary {

struct Alert {
  std::string key;  // of two alerts with one key, only the first is sent
  std::string type;
  std::string summary;
  std::map<std::string, PortSet> open_ports;  // by check
  std::vector<Cause> causes;
};

// How long to wait for more of the run's tokens, from the first that was seen. A run has one alert,
// which should name its causes and its ports.
Duration gathering_time_of(const RunActivity& activity);

// For a standing run that has leaked. standing_alerts.hpp decides when one is due.
Alert standing_alert(const Plan& plan, const Verdict& so_far, bool is_first);

// Every alert that is due for the run so far, including those that were sent already.
std::vector<Alert> alerts_for(const RunActivity& activity);

}  // namespace canary
