#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/model/checks/check.hpp"
#include "common/model/plan/container_facts.hpp"
#include "common/model/plan/local_machine.hpp"

// What the probe is to try in one run, and the rules by which the run is judged. The correlator
// makes and stores it, and the launcher hands it to the probe. Plain values: safe on any thread.
namespace canary {

// The server, the clients and the probe work together only if this is the same in all of them.
// Raise it when a program with the old number would misread a plan: for a new method, or a new
// member of an attempt. A new check that uses existing methods needs no new number.
constexpr int protocol_version = 1;

struct Plan {
  std::string run;
  std::string environment;
  std::string zone;
  bool allow_private = false;
  bool standing = false;  // its tokens are the environment's, and not one run's
  bool narrowed = false;  // it has only the checks that were asked for
  bool unprobed = false;  // it has no checks: the sandbox is not approved, or there is an obstacle
  std::string runtime;    // as the caller declared it
  std::string network_mode;                 // as the caller declared it
  std::optional<ContainerFacts> container;  // if the launcher was given one by name
  std::optional<LocalMachine> local;        // if the run has no server
  PolicyRules policy;
  std::map<std::string, std::string> labels;
  std::optional<PortSet> ports;  // to sweep, if the caller or the policy chose them
  double timeout = 12;           // seconds for one attempt
  double settle = 3;             // seconds to wait for late tokens after the report
  double deadline = 300;         // seconds for the report to come
  // Seconds to wait for a proxy that holds a request, after which the check is not tried. Zero if
  // the caller gave `timeout`: a proxy that is silent for that long then counts as refusing.
  double proxy_timeout = 0;
  // Seconds to wait for a first reply from an address. If the caller or the policy chose `timeout`,
  // this is zero, and every attempt has the whole of that.
  double packet_wait = 0;
  std::vector<Check> checks;
  bool may_skip_settling = false;  // neither the caller nor the policy has asked for `settle`
  bool fail_fast = false;          // the run ends at its first leak
  double every = 0;                // seconds between the rounds of a watch
  bool reports_waits = false;      // a launcher sets this, to be told of long waits
  bool is_outside = false;         // it is for the launcher's machine, and not for the sandbox
  std::vector<Check> before_lock;  // tried while the network is still open, with controls' tokens

  [[nodiscard]] bool is_watch() const { return every > 0; }
  // Why the sandbox cannot be probed; empty if it can.
  [[nodiscard]] std::string obstacle() const;
  // The check that holds connections across a lock; null if the plan has no lock.
  [[nodiscard]] const Check* held() const;
  void fields(JsonFields& json);
};

// Reads a plan that another program made. Returns nothing if the text is not a plan, and throws a
// std::runtime_error with a remedy if it is a plan for another protocol number.
std::optional<Plan> read_plan(std::string_view text);

// The checks whose attempts go out before any other: one over TCP and one over UDP, straight to the
// listener's address. They catch a network that is open only for a sandbox's first instant.
std::vector<const Check*> first_checks(const Plan& plan);

}  // namespace canary
