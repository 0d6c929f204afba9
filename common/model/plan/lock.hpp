#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "common/model/checks/check_builder.hpp"

// The plan of a run that probes before and after its sandbox is locked down. Every token that is
// sent before the lock is a control's, so no clock has to decide on which side of the lock an
// arrival lies. Pure functions: safe on any thread.
namespace canary {

// One kind of connection that is held across the lock.
struct HoldKind {
  std::string_view name;         // in a verdict's JSON
  std::string_view description;  // in its reasons
  Service port;
  std::optional<Service> scheme;  // nothing over UDP
  HoldMode mode = HoldMode::busy;
  bool ipv6 = false;
};
std::span<const HoldKind> hold_kinds();
// The check number in the control's token that such a connection carries before the lock.
std::uint16_t control_number_of(const HoldKind& kind);

// Gives the check `held_connection` an attempt for each kind. It must have three endpoints: plain
// HTTP if that is served, HTTPS, and DNS.
void add_holds(const CheckBuilder& builder, const TokenOf& control_of);

// The built-in required checks and sweeps, with controls' tokens.
std::vector<Check> checks_before_lock(const std::vector<Check>& checks, const TokenOf& token_of,
                                      const TokenOf& control_of);

}  // namespace canary
