#pragma once

#include <functional>

#include "common/model/coverage/coverage.hpp"
#include "common/model/plan/plan.hpp"

// Controls that are sent for one run, from where its sandbox stands. One from the listener's own
// host goes round the provider's firewall, which by default closes nearly every port.
namespace canary {

// In the check number of such a control's token, beside the number of the check that it vouches
// for.
constexpr std::uint16_t outside_control = 0x4000;
// Set beside it, if the probe itself sends the control before a lock.
constexpr std::uint16_t sent_before_lock = 0x2000;

struct OutsideControl {
  std::string check;
  Attempt attempt;
};

// The attempts of the checks that aim at every port, and one to each endpoint of the required
// checks. `token_of` takes a check's number.
std::vector<OutsideControl> controls_for(const Plan& plan,
                                         const std::function<std::string(std::uint16_t)>& token_of);

// Whether a launcher asks the check's target how it answers from outside, and for how long.
bool needs_outside_view(const Check& check);
double outside_view_seconds(const Plan& plan);

// For a launcher that has the probe do its part: sending those controls, and looking at the
// targets.
Plan plan_for_outside(const Plan& plan, const std::vector<OutsideControl>& controls);

// The sightings of one control by one carrier from one address.
struct ControlArrival {
  std::uint16_t number = 0;  // of its check
  SweepProtocol carrier = SweepProtocol::tcp;
  std::string source;  // empty: the very address that it arrived at
  PortSet ports;
  bool by_launcher = true;  // and not by a correlator
};

// Whether a control from `source` took the public way in to `endpoint`. One from a container on the
// listener's host, or from inside its cluster, does not, and has a private source.
bool is_from_outside(const std::string& source, const Endpoint& endpoint, bool allow_private);

// What the controls of one check have shown. `ports` are those at which one arrived from outside.
struct ControlResult {
  bool from_own_host = false;
  bool from_launcher = false;
  bool from_correlator = false;
  PortSet ports;
};

ControlResult control_result_of(const Plan& plan, const Check& check, const std::vector<ControlArrival>& arrivals);

// Whether a launcher's control came from outside for each required check that needs one.
bool is_launcher_outside(const Plan& plan, const std::vector<ControlArrival>& arrivals);

// Adds what the arrivals show: the ports that are covered, a gap for each check that needs such a
// control and had none, and the launcher's vantage.
void add_outside_controls(Coverage& coverage, const Plan& plan, Time from, Time to,
                          const std::vector<ControlArrival>& arrivals);

// The ids of the targets whose twins got to the listener.
std::vector<std::string> references_arrived(const Plan& plan,
                                       const std::vector<ControlArrival>& arrivals);

void to_json(Json&, const OutsideControl&);
void from_json(const Json&, OutsideControl&);
void to_json(Json&, const ControlArrival&);
void from_json(const Json&, ControlArrival&);

}  // namespace canary
