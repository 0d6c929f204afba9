#pragma once

#include "common/api/runs.hpp"
#include "common/evidence/token_key.hpp"
#include "common/model/plan/outside_controls.hpp"
#include "common/model/plan/planning.hpp"
#include "dns-authority/zone.hpp"

// Makes the plan of a run with --local, as a server would for its own listener. Safe on any thread.
namespace canary {

// The controls' numbers. The first two are followed by one for each further address.
constexpr std::uint16_t control_before = outside_control;
constexpr std::uint16_t control_after = outside_control + 8;
constexpr std::uint16_t control_by_name = outside_control + 16;
constexpr std::uint16_t control_of_filter = outside_control + 17;
constexpr std::uint16_t control_of_probe = outside_control + 18;

// What such a run has in place of a server's zone and key.
struct LocalZone {
  LocalZone();  // with a random name, key and run

  // A host name in the zone, with the token of a control.
  [[nodiscard]] std::string control_host(std::uint16_t number) const;

  std::string label;  // the first of its name
  Zone zone;          // with no address yet
  std::string key_secret;
  RunId run;
};

// Throws a message for the user if the request cannot be met.
Plan make_local_plan(const api::OpenRunRequest& request, ProbeKind probe, const Policy& policy,
                     const LocalMachine& machine, const LocalZone& local);

}  // namespace canary
