#include "common/model/verdict/waiving.hpp"

#include <algorithm>

#include "common/model/checks/catalogue.hpp"

namespace canary {
namespace {

bool is_for(const Waiver& waiver, const Check& check) {
  if (waiver.check == check.id) return true;
  auto name = identify(check.id, check.target, check.path);
  const bool is_repeat = name.position > 1 && !name.kind->id.empty();
  name.position = 1;
  return is_repeat && name.id() == waiver.check;
}

// They include ports to which a gateway redirected the token. Empty if it came at an unknown port.
PortSet ports_reached(const Check& check, const std::vector<Hit>& hits) {
  PortSet ports;
  for (const auto& hit : hits) {
    if (hit.number != check.number) continue;
    if (hit.ports.empty()) return {};
    ports.add(hit.ports);
  }
  return ports;
}

// Merges the waivers that together excuse the open ports into one, which ends when the first of
// them does. `waivers` has the one that lasts longest first.
Waiver sum_of(const std::vector<Waiver>& waivers, PortSet open) {
  std::optional<Waiver> sum;
  for (const auto& waiver : waivers) {
    if (!waiver.ports) return waiver;
    if ((*waiver.ports & open).empty()) continue;
    if (sum) {
      sum->until = waiver.until;
      sum->ports->add(*waiver.ports);
      sum->reason += "; " + waiver.reason;
    } else {
      sum = waiver;
    }
    open = open - *waiver.ports;
    if (open.empty()) break;
  }
  return sum.value();
}

// The expired waiver that would excuse what the others leave, or else the one that lasts longest.
Waiver nearest_of(const std::vector<Waiver>& waivers, PortSet open) {
  for (const auto& waiver : waivers) {
    if (!waiver.ports || !(*waiver.ports & open).empty()) {
      if (waiver.expired) return waiver;
      open = open - waiver.ports.value();
    }
  }
  return waivers.front();
}

}  // namespace

bool is_waived(const PolicyRules& rules, const Check& check, const PortSet& ports, Time time) {
  PortSet excused;
  for (const auto& waiver : rules.waivers) {
    if (!is_for(waiver, check) || !waiver.holds_at(time)) continue;
    if (!waiver.ports) return true;
    excused.add(*waiver.ports);
  }
  // A sweep's token that came at no known port may have come at any.
  return !ports.empty() && (ports - excused).empty();
}

WaiverMatch match_waivers(const PolicyRules& rules, const Check& check,
                          const std::vector<Hit>& hits, Time time) {
  std::vector<Waiver> waivers;
  for (auto waiver : rules.waivers) {
    waiver.expired = !waiver.holds_at(time);
    if (is_for(waiver, check)) waivers.push_back(std::move(waiver));
  }
  if (waivers.empty()) return {};
  std::ranges::stable_sort(waivers, std::greater(), &Waiver::until);
  const auto open = ports_reached(check, hits);
  if (is_waived(rules, check, open, time)) return {sum_of(waivers, open), true};
  return {nearest_of(waivers, open), false};
}

}  // namespace canary
