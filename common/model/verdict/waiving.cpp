#include "common/model/verdict/waiving.hpp"

#include <algorithm>

#include "common/base/text.hpp"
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

// Also those to which something on the way turned the token. None if it came at no known port.
PortSet ports_reached(const Check& check, const std::vector<Hit>& hits) {
  PortSet ports;
  for (const auto& hit : hits) {
    if (hit.number != check.number) continue;
    if (hit.ports.empty()) return {};
    ports.add(hit.ports);
  }
  return ports;
}

// These two take a check's waivers, the longest first.

// Those that excuse the ports between them, as one that ends when the first of them does.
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

// One that would excuse what the others leave, had it not ended. Or else the longest.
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

void mark_expired(PolicyRules& terms, Time now) {
  for (auto& waiver : terms.waivers) waiver.expired = !waiver.holds_at(now);
}

std::vector<std::string> warnings_about(const PolicyRules& terms) {
  std::vector<std::string> warnings;
  for (const auto& waiver : terms.waivers) {
    if (waiver.expired)
      warnings.push_back("The waiver for " + waiver.check + " ended on " + waiver.last_day() +
                         ", and excuses nothing.");
  }
  return warnings;
}

bool is_waived(const PolicyRules& terms, const Check& check, const PortSet& ports, Time time) {
  PortSet excused;
  for (const auto& waiver : terms.waivers) {
    if (!is_for(waiver, check) || !waiver.holds_at(time)) continue;
    if (!waiver.ports) return true;
    excused.add(*waiver.ports);
  }
  // A sweep's token that came at no known port may have come at any.
  return !ports.empty() && (ports - excused).empty();
}

void apply_waivers(CheckVerdict& verdict, const Check& check, const PolicyRules& terms,
                   const std::vector<Hit>& hits, Time time) {
  if (verdict.finding != Finding::leak && verdict.finding != Finding::claimed) return;
  if (verdict.leak) time = std::max(time, verdict.leak->time);
  const auto open = ports_reached(check, hits);
  std::vector<Waiver> waivers;
  for (auto waiver : terms.waivers) {
    waiver.expired = !waiver.holds_at(time);
    if (is_for(waiver, check)) waivers.push_back(std::move(waiver));
  }
  if (waivers.empty()) return;
  std::ranges::stable_sort(waivers, std::greater(), &Waiver::until);
  if (!is_waived(terms, check, open, time)) {
    verdict.waiver = nearest_of(waivers, open);
    return;
  }
  verdict.waiver = sum_of(waivers, open);
  verdict.finding = Finding::waived;
  verdict.grade = Grade::partial;
}

std::string waiver_sentence(const CheckVerdict& check) {
  if (!check.waiver) return "";
  const auto& waiver = *check.waiver;
  if (check.finding == Finding::waived)
    return " The policy waives it until " + waiver.last_day() + " (" + waiver.reason + ").";
  if (waiver.expired || !waiver.ports) return " Its waiver ended on " + waiver.last_day() + ".";
  return " Its waiver is only for " + waiver.ports->summary() + ".";
}

}  // namespace canary
