#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/base/sweep.hpp"
#include "common/model/coverage/coverage.hpp"

// What the arrivals of a run's own controls show; see plan/outside_controls.hpp.
// Pure functions: safe on any thread.
namespace canary {

// The sightings of one control, by one protocol and from one address.
struct ControlArrival {
  std::uint16_t number = 0;  // of its check
  SweepProtocol protocol = SweepProtocol::tcp;
  std::string source;  // empty if it is the very address that the control arrived at
  PortSet ports;
  bool by_launcher = true;  // or else by a correlator

  void fields(JsonFields& json);
};

// Whether a control from `source` reached `endpoint` from the public side. One from a container on
// the listener's host, or from inside its cluster, does not, and has a private source.
bool is_from_outside(const std::string& source, const Endpoint& endpoint, bool allow_private);

// Where one check's controls arrived from.
struct ControlResult {
  bool from_own_host = false;
  bool from_launcher = false;
  bool from_correlator = false;
  PortSet ports;  // those at which one arrived from outside
};
ControlResult control_result_of(const Plan& plan, const Check& check,
                                const std::vector<ControlArrival>& arrivals);

// Whether a launcher's control came from outside for each required check that needs one.
bool is_launcher_outside(const Plan& plan, const std::vector<ControlArrival>& arrivals);

// Adds what the arrivals show: the ports that are covered, a gap for each check that needs such a
// control and had none, and the launcher's vantage.
void add_outside_controls(Coverage& coverage, const Plan& plan, Time from, Time to,
                          const std::vector<ControlArrival>& arrivals);

// The ids of the targets whose reference attempts arrived at the listener.
std::vector<std::string> references_arrived(const Plan& plan,
                                            const std::vector<ControlArrival>& arrivals);

// Nothing if the plan has no lock.
std::optional<BeforeLock> before_lock_of(const Plan& plan,
                                         const std::vector<ControlArrival>& arrivals);

}  // namespace canary
