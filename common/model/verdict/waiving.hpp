#pragma once

#include <optional>
#include <vector>

#include "common/model/verdict/verdict.hpp"

// What a policy's waivers excuse. A waiver for a check also holds for the same check at another
// node's address. Pure functions: safe on any thread.
namespace canary {

// Whether the waivers that hold at `time` excuse the check, at all of `ports` if it is a sweep.
bool is_waived(const PolicyRules& rules, const Check& check, const PortSet& ports, Time time);

struct WaiverMatch {
  // The one to show: it excuses the leak, or comes closest. Nothing if the check has no waiver.
  std::optional<Waiver> waiver;
  bool excuses = false;
};

// For a check that got out. `hits` may be those of the whole run.
WaiverMatch match_waivers(const PolicyRules& rules, const Check& check,
                          const std::vector<Hit>& hits, Time time);

}  // namespace canary
