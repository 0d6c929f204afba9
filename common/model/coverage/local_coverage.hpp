#pragma once

#include "common/model/coverage/coverage.hpp"
#include "common/model/coverage/hidden_relay.hpp"
#include "common/model/report/report.hpp"

// The coverage of a run with --local. Its listener hears what leaves this machine by an uplink, and
// its silence proves nothing about a token that may have gone some other way. A pure function: safe
// on any thread.
namespace canary {

// What the launcher saw of the run, besides the checks' tokens.
struct LocalObservations {
  Time from;
  Time to;
  std::string network;                 // the launcher's network_namespace_id()
  std::vector<std::string> addresses;  // those that a control reached before and after the probe
  bool names_are_seen = false;       // a look-up through this machine's resolver was seen to leave
  bool any_name_left = false;        // as was one of the sandbox's
  bool any_connection_left = false;  // more than a look-up of the sandbox's arrived
  bool rules_name_range = false;     // the machine's firewall has a rule for the listener's range
  bool sandbox_names_range = false;  // so has the firewall of the sandbox's own network namespace
  bool sandbox_rules_were_read = false;  // it has such a namespace, which could be entered
  bool saw_encrypted_dns = false;        // something connected to port 853 of another machine
  bool saw_sandbox = false;              // another network's packets for the listener came in
  std::string other_link;     // one by which a packet for the listener left, and that is not tapped
  std::string other_route;    // of the machine: it takes some public addresses past the uplinks
  std::string token_sent_to;  // another machine, to which a token went in the clear and not as DNS
  std::string loss;           // why something may have gone unrecorded
  std::vector<std::string> references_arrived;
  std::vector<Departure> departures;  // in order of time
  Time departures_since;              // some from before this may be missing
};

Coverage assess_locally(const Plan& plan, const Report& report, const LocalObservations& seen);

}  // namespace canary
