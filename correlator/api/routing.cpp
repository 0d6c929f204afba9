#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "correlator/api/call.hpp"

namespace canary {
namespace {

Routes all_routes() {
  Routes all;
  for (const auto& routes :
       {environment_routes(), policy_routes(), run_routes(), search_routes(), incident_routes(),
        watch_routes(), control_routes(), sighting_routes(), node_routes(), key_routes(),
        audit_routes(), challenge_routes(), operation_routes()}) {
    all.insert(all.end(), routes.begin(), routes.end());
  }
  return all;
}

// The segment that "*" stands for, or an empty string; nothing if the path is another route's.
std::optional<std::string> match(const Route& route, const std::vector<std::string>& path) {
  const auto pattern = split(route.path.substr(1), '/');
  if (pattern.size() != path.size()) return std::nullopt;
  std::string subject;
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (pattern[i] == "*" && !path[i].empty()) {
      subject = path[i];
    } else if (pattern[i] != path[i]) {
      return std::nullopt;
    }
  }
  return subject;
}

}  // namespace

Refusal no_route() { return {404, "There is no such route; /openapi.yaml lists them."}; }

const Route& route_for(Call& call) {
  static const auto routes = all_routes();
  bool path_known = false;
  for (const auto& route : routes) {
    auto subject = match(route, call.request.path);
    path_known |= subject.has_value();
    if (!subject || route.method != call.request.method) continue;
    if (call.key.role != Role::admin && std::ranges::count(route.roles, call.key.role) == 0) {
      throw Refusal(403, fmt::format("A {} key may not do this.\nUse an administrator's key.",
                                     name_of(call.key.role)));
    }
    call.subject = std::move(*subject);
    return route;
  }
  if (std::ranges::count(call.request.path, "") > 0)
    throw Refusal(404, "There is no such route: a name or id in it is empty.\nGive one.");
  throw path_known ? Refusal(405, "This route does not take that method.") : no_route();
}

}  // namespace canary
