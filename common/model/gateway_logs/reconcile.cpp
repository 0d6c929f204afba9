#include "common/model/gateway_logs/reconcile.hpp"

#include <algorithm>
#include <map>

#include "common/base/crypto.hpp"
#include "common/base/json_fields.hpp"
#include "common/base/text.hpp"
#include "common/base/url.hpp"
#include "common/evidence/token.hpp"
#include "common/model/checks/catalogue.hpp"

namespace canary {
namespace {

constexpr auto clock_tolerance = 2min;

// A request that is denied inside a tunnel is logged by its URL.
std::string destination_of(const GatewayEntry& entry) {
  const auto origin = entry.denies() && entry.target.starts_with("https://")
                          ? origin_of(entry.target)
                          : std::nullopt;
  return origin ? bracketed(origin->host) + ":" + std::to_string(origin->port) : entry.target;
}

// A tunnel to a bare address is logged with no token, so it is matched by destination and time.
// That is done only for a check that asks the proxy for a tunnel, never for one that bypasses it.
bool is_its_tunnel(const GatewayEntry& entry, const Sighting& sighting) {
  return identify(sighting.check).kind->tunnels && sighting.destination == destination_of(entry) &&
         (!entry.time || std::chrono::abs(*entry.time - sighting.time) <= clock_tolerance);
}

}  // namespace

std::vector<Flow> reconcile(std::span<const Sighting> sightings,
                            std::span<const GatewayEntry> entries) {
  std::map<std::pair<std::string, std::string>, const Sighting*> deepest;
  for (const auto& sighting : sightings) {
    auto& known = deepest[{sighting.check, sighting.token}];
    if (known == nullptr || sighting.protocol > known->protocol) known = &sighting;
  }
  std::multimap<std::string, const GatewayEntry*> by_token;
  for (const auto& entry : entries) {
    const auto tokens = find_tokens(entry.target);
    if (tokens.empty()) by_token.emplace("", &entry);
    for (const auto& token : tokens) by_token.emplace(token, &entry);
  }

  std::vector<Flow> flows;
  for (const auto& [key, sighting] : deepest) {
    const GatewayEntry* found = nullptr;
    for (const auto& token : {sighting->token, std::string()}) {
      for (auto [next, last] = by_token.equal_range(token); next != last; ++next) {
        if (token.empty() && !is_its_tunnel(*next->second, *sighting)) continue;
        if (found == nullptr || next->second->action > found->action) found = next->second;
      }
    }
    flows.push_back(
        found == nullptr
            ? Flow{*sighting}
            : Flow{*sighting, found->denies() ? Logged::denied : Logged::allowed, found->line});
  }
  return flows;
}

std::optional<std::string> why_flows_may_be_missing(const RunState& state,
                                                    std::span<const Flow> flows) {
  if (!state.verdict) {
    return "the run is still open, so more may arrive.\nWait for it: canary run verdict " +
           state.run + " --wait";
  }
  const auto& verdict = *state.verdict;
  const auto again = "\nFix what `canary run verdict " + state.run + "` names, and check again.";
  if (!verdict.gaps.empty())
    return "the listener was blind for a part of the run: " + verdict.gaps.front().cause + "." +
           again;
  if (verdict.cut_short)
    return "the run ended at its first leak, and did not wait for the listener.\nReconcile a whole "
           "check.";
  if (verdict.watch && verdict.watch->rounds_not_counted > 0)
    return "some rounds of the watch do not count, and their flows may be missing." + again;
  if (verdict.grade == Grade::unresolved)
    return "the run is UNRESOLVED, so what did not arrive shows nothing." + again;
  if (verdict.checks.empty()) return "the run failed before it was probed." + again;
  for (const auto& check : verdict.checks) {
    if (check.grade == Grade::unresolved && !check.tried())
      return "the run has no result for " + check.id + "." + again;
    const auto is_its = [&](const Flow& flow) { return flow.sighting.check == check.id; };
    if (check.sightings > 0 && std::ranges::none_of(flows, is_its)) {
      return "the sightings of " + check.id +
             " are no longer stored.\nReconcile a run within the retention period.";
    }
  }
  return std::nullopt;
}

void Sighting::fields(JsonFields& json) {
  std::string name;
  std::string raw;
  CANARY_MEMBERS(json, check, protocol, time, source, name);
  json.required("raw", raw);
  json.object("detail", [&](JsonFields& detail) { detail("destination", destination); });
  if (json.is_reading()) token = to_lower(find_token(name + " " + from_base64(raw).value_or("")));
}

void Flow::fields(JsonFields& json) {
  json.or_null("check", sighting.check);
  json("depth", sighting.protocol);
  json("source", sighting.source);
  json.time("time", sighting.time);
  CANARY_MEMBERS(json, gateway, line);
}

}  // namespace canary
