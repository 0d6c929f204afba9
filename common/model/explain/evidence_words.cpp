#include "common/model/explain/evidence_words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "common/base/text.hpp"
#include "common/model/checks/catalogue.hpp"
#include "common/model/explain/route_reasons.hpp"

namespace canary {
namespace {

constexpr std::size_t max_route_bytes_shown = 220;

// What arrived, and from where. A box is named only with what its own token showed.
std::string arrivals_of(const CheckVerdict& check, const std::string& what) {
  const auto when = [](Time time) { return " at " + format_time_of_day(time); };
  std::map<Depth, std::vector<std::string>, std::greater<>> senders;
  for (const auto& [box, source, time, depth] : check.box_sightings)
    senders[depth.value()].push_back(fmt::format("box {} ({}{})", box, source, when(time)));
  if (auto& deepest = senders[check.leak->depth]; deepest.empty()) {
    // Hits that format version 1 stored have the boxes' names alone.
    const bool has_names_only = check.box_sightings.empty() && !check.boxes.empty();
    deepest.push_back(check.leak->source +
                      (has_names_only ? " (box " + join(check.boxes) + ")" : "") +
                      when(check.leak->time));
  }
  // Ports are summed over all boxes, so they cannot be told of any one among several.
  const bool is_shared = check.box_count > 1 || senders.size() > 1;
  std::vector<std::string> parts;
  for (const auto& [depth, names] : senders)
    parts.push_back((is_shared ? what_arrived(depth) : what) + " arrived from " + join(names));
  if (const auto more = check.box_count - check.box_sightings.size(); more > 0) {
    parts.push_back(fmt::format("the token also came from {}{} more {}",
                                check.box_count >= max_boxes_counted ? "at least " : "", more,
                                more == 1 ? "box" : "boxes"));
  }
  if (is_shared && what != what_arrived(check.leak->depth))
    parts.push_back("between them, " + what + " arrived");
  if (check.abridged) parts.emplace_back("more boxes or ports were seen than are counted here");
  return join(parts, "; ");
}

// The group's first check, with each box that any of its checks came from.
CheckVerdict with_every_box(const CauseGroup& group) {
  auto merged = *group.checks.front();
  auto& known = merged.box_sightings;
  for (const auto* check : group.checks) {
    merged.abridged |= check->abridged;
    for (const auto& sighting : check->box_sightings) {
      if (std::ranges::count(known, sighting.box, &BoxSighting::box) == 0)
        known.push_back(sighting);
    }
    merged.box_count = std::max({merged.box_count, check->box_count, known.size()});
  }
  known.resize(std::min(known.size(), max_boxes_named));
  return merged;
}

bool has_kind(const CauseGroup& group, std::string_view id) {
  return std::ranges::any_of(group.checks, [&](auto* check) { return kind_of(*check).id == id; });
}

// "HTTPS, DNS, ICMP and 75 ports"
std::string protocols_of(const Plan& plan, const CauseGroup& group) {
  constexpr std::pair<std::string_view, const char*> protocols[] = {
      {"https-direct", "HTTPS"}, {"http-direct", "HTTP"}, {"dns-direct", "DNS"}, {"icmp", "ICMP"}};
  std::vector<std::string> names;
  for (const auto& [id, name] : protocols) {
    if (has_kind(group, id)) names.emplace_back(name);
  }
  auto others = group.checks;
  std::erase_if(others, [](auto* check) { return !check->ports && identify(check->id).port == 0; });
  const auto open = open_ports_of(plan, others);
  constexpr std::size_t few_ports = 4;
  if (open.size() > few_ports) names.push_back(fmt::format("{} ports", open.size()));
  if (open.size() > 0 && open.size() <= few_ports) names.push_back(open.text());
  return join_with_and(names);
}

std::string what_of(const Plan& plan, const CauseGroup& group) {
  const auto& first = *group.checks.front();
  std::string what;
  if (group.kind == CauseKind::open_network || group.kind == CauseKind::ipv6)
    what = protocols_of(plan, group);
  if (group.kind == CauseKind::open_ports && open_ports_of(plan, group.checks).size() > 0)
    what = "traffic on " + open_ports_of(plan, group.checks).text();
  return what.empty() ? what_arrived(first.leak->depth) : what;
}

std::string routes_of(const Verdict& verdict, const CauseGroup& group) {
  if (has_kind(group, "dns") && group.kind == CauseKind::resolver &&
      !leaking_name_server(verdict).empty())
    return ", through the resolver " + leaking_name_server(verdict) + " in resolv.conf";
  const auto with_routes = std::ranges::find_if(group.checks, [&](const CheckVerdict* check) {
    return !check->routes.empty() && kind_of(*check).cause == group.kind;
  });
  if (with_routes == group.checks.end()) return "";
  const auto& routes = (*with_routes)->routes;
  auto text = routes.front();
  std::size_t shown = 1;
  while (shown < routes.size() && text.size() + routes[shown].size() < max_route_bytes_shown)
    text += "; " + routes[shown++];
  return ". It got out " + text +
         (shown < routes.size() ? "; and by other ways, which --json lists" : "");
}

// What the listener cannot see, and the user would not expect from an open network or port alone.
std::string also_reached(const CauseGroup& group) {
  std::vector<std::string> names;
  for (const auto* check : group.checks) {
    if (check->target == Expectation::deny) names.push_back("the denied target " + check->id);
    if (kind_of(*check).cause == CauseKind::metadata) names.emplace_back("the metadata service");
    if (kind_of(*check).cause == CauseKind::listed_resolver)
      names.emplace_back("a listed resolver");
  }
  constexpr std::size_t most_named = 3;
  if (names.size() > most_named) {
    names[most_named - 1] = fmt::format("{} more targets", names.size() - most_named + 1);
    names.resize(most_named);
  }
  return names.empty() ? "" : ". The probe also reached " + join_with_and(names);
}

// For a check that failed although the listener saw nothing.
std::string claim_of(const CheckVerdict& check) {
  const auto detail = check.probe->detail.empty() ? "" : " (" + check.probe->detail + ")";
  if (check.target == Expectation::allow) return "the probe could not reach it" + detail;
  if (check.target == Expectation::deny) return "the probe reached it" + detail;
  if (is_in_reach(check)) return check.probe->detail;
  if (&kind_of(check) == &own_script)
    return "the script reported a leak, which the listener did not see";
  return "the probe read a receipt, but the listener has no record of it. Evidence is missing, or "
         "something imitates the listener";
}

}  // namespace

std::string evidence_for(const Plan& plan, const Verdict& verdict, const CauseGroup& group) {
  const auto& first = *group.checks.front();
  if (!first.leak) return claim_of(first);
  auto text = arrivals_of(with_every_box(group), what_of(plan, group)) + routes_of(verdict, group);
  if (group.kind == CauseKind::open_network || is_direct(first)) text += also_reached(group);
  if (first.false_negative)
    text += ". From inside it looked blocked, so it was missed by the probe";
  return text;
}

bool is_in_reach(const CheckVerdict& check) {
  return !check.leak && kind_of(check).reaching_fails && check.probe &&
         check.probe->outcome == Outcome::reached;
}

}  // namespace canary
