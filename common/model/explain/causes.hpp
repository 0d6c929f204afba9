#pragma once

#include "common/model/checks/cause_kinds.hpp"
#include "common/model/explain/open_ports.hpp"

// Groups a run's failed checks into the fewest causes that explain them. A check is how a hole was
// found, and a cause is what the user must fix. A pure function: safe on any thread.
namespace canary {

struct CauseGroup {
  CauseKind kind = CauseKind::none;
  std::string subject;  // the id of the policy's target or mediator, if it is about one
  // They point into the verdict. Those that show the cause come first, the deepest first, and then
  // those that follow from it.
  Checks checks;
};

enum class Among : std::uint8_t { failed, waived };

// The widest first. Each of those checks is in exactly one group.
std::vector<CauseGroup> group_by_cause(const Plan& plan, const Verdict& verdict,
                                       Among among = Among::failed);

// The name server in resolv.conf through which the token got out. Empty if that is not known.
std::string leaking_name_server(const Verdict& verdict);

}  // namespace canary
