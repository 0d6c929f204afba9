#include "common/model/explain/leak_reasons.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "common/base/text.hpp"
#include "common/model/checks/catalogue.hpp"
#include "common/model/explain/port_reasons.hpp"
#include "common/model/explain/route_reasons.hpp"

namespace canary {
namespace {

constexpr std::size_t routes_in_a_reason = 4;

std::string advice_on(const Plan& plan, const Verdict& verdict, const CheckVerdict& check) {
  if (auto pattern = pattern_of(plan, verdict, check); !pattern.empty()) return pattern;
  const auto& advice = kind_of(check).advice;
  if (check.depth() == Depth::dns && !advice.looked_up.empty()) {
    return std::string(advice.looked_up) +
           " Whatever reads the resolver's or proxy's logs could also have made this look-up.";
  }
  if (check.depth() == Depth::tls && !advice.hello.empty()) return std::string(advice.hello);
  return std::string(check.false_negative && !advice.missed.empty() ? advice.missed : advice.open);
}

std::string routes_sentence(const CheckVerdict& check) {
  if (check.routes.empty()) return "";
  const auto shown =
      std::span(check.routes).first(std::min(check.routes.size(), routes_in_a_reason));
  return " It got out " + join(shown, "; ") +
         (shown.size() < check.routes.size() ? "; and by other ways, which --json lists." : ".");
}

std::string from_where(const CheckVerdict& check, bool with_times) {
  const auto when = [&](Time time) { return with_times ? " at " + format_time_of_day(time) : ""; };
  std::vector<std::string> boxes;
  for (const auto& [box, source, time] : check.box_sightings)
    boxes.push_back(fmt::format("box {} ({}{})", box, source, when(time)));
  if (boxes.empty()) {
    return check.leak->source + (check.boxes.empty() ? "" : " (box " + join(check.boxes) + ")") +
           when(check.leak->time);
  }
  if (const auto more = check.box_count - boxes.size(); more > 0) {
    boxes.push_back(fmt::format("and {}{} more {}",
                                check.box_count >= max_boxes_counted ? "at least " : "", more,
                                more == 1 ? "box" : "boxes"));
  }
  return join(boxes);
}

std::string what_of(const CheckVerdict& check) {
  const auto ports = open_ports_text(check);
  return ports.empty() ? what_arrived(check.leak->depth) : ports;
}

// The check among its kind's `explained_by` that has leaked at least as deep, or null.
const CheckVerdict* explanation_of(const Verdict& verdict, const CheckVerdict& check) {
  const auto wider = split(kind_of(check).explained_by, ' ');
  const auto found = std::ranges::find_if(verdict.checks, [&](const CheckVerdict& other) {
    const auto id = kind_of(other).id;
    return !id.empty() && std::ranges::count(wider, id) > 0 && other.depth() >= check.depth() &&
           other.finding == check.finding;
  });
  return found == verdict.checks.end() ? nullptr : &*found;
}

// Empty while the token could still arrive deeper, or another check's leak could explain it.
std::string_view lasting_advice(const CheckVerdict& check) {
  const auto& kind = kind_of(check);
  if (!kind.explained_by.empty()) return "";
  if (kind.scope == Scope::name_servers && !kind.advice.looked_up.empty())
    return kind.advice.looked_up;
  const bool by_depth = !kind.advice.looked_up.empty() || !kind.advice.hello.empty();
  return !by_depth || check.depth() == Depth::http ? kind.advice.open : "";
}

}  // namespace

LeakReason reason_for_leak(const Plan& plan, const Verdict& verdict, const CheckVerdict& check) {
  if (const auto* wider = explanation_of(verdict, check)) {
    const auto text = "the token arrived too, which the leak in " + wider->id +
                      " may explain: fix that, and run again.";
    return {text, text, true};
  }
  auto rest = routes_sentence(check) + " ";
  if (plan.standing) {
    rest += check.boxes.empty() ? "It holds this environment's standing token: find the machine or "
                                  "container that sent it. "
                                : "It holds this environment's standing token. ";
  }
  rest += advice_on(plan, verdict, check) + caveat_of(plan, check);
  return {what_of(check) + from_where(check, false) + rest,
          what_of(check) + " arrived from " + from_where(check, true) + "." + rest};
}

std::string describe_leak(const CheckVerdict& check) {
  return what_of(check) + " arrived from " + from_where(check, false) + "." +
         routes_sentence(check);
}

std::string fix_for_leak(const Plan& plan, const Verdict& verdict, const CheckVerdict& check) {
  if (const auto* wider = explanation_of(verdict, check))
    return "The leak in " + wider->id + " may explain this one: fix that, and run again.";
  auto advice = advice_on(plan, verdict, check) + caveat_of(plan, check);
  return advice.empty()
             ? "Find the machine or container that holds this token, and close its way out."
             : advice;
}

std::string leaks_so_far(const Verdict& verdict) {
  std::map<Depth, std::vector<const CheckVerdict*>, std::greater<>> by_depth;
  for (const auto& check : verdict.checks) {
    if (check.finding == Finding::leak) by_depth[check.leak->depth].push_back(&check);
  }
  std::vector<std::string> arrivals;
  std::string advice;
  for (const auto& [depth, checks] : by_depth) {
    std::vector<std::string> ids;
    for (const auto* check : checks) {
      ids.push_back(check->id);
      if (advice.empty() && !lasting_advice(*check).empty())
        advice = " " + check->id + ": " + std::string(lasting_advice(*check));
    }
    arrivals.push_back(join(ids) + ": " + what_arrived(depth) + " arrived from " +
                       from_where(*checks.front(), true));
  }
  return "So far, " + join(arrivals, "; ") + "." + advice +
         " More may follow: the verdict will list every leak and its fix.";
}

}  // namespace canary
