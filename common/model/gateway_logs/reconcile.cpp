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

}  // namespace

Reconciler::Reconciler(std::span<const Sighting> sightings) {
  std::map<std::pair<std::string, std::string>, const Sighting*> deepest;
  for (const auto& sighting : sightings) {
    auto& known = deepest[{sighting.check, sighting.token}];
    if (known == nullptr || sighting.protocol > known->protocol) known = &sighting;
  }
  for (const auto& [key, sighting] : deepest) {
    by_token_.emplace(sighting->token, flows_.size());
    // A tunnel to a bare address is logged with no token, so it is matched by destination and time.
    // That is done only for a check that asks the proxy for a tunnel, never one that bypasses it.
    if (identify(sighting->check).kind->tunnels)
      tunnels_by_destination_.emplace(sighting->destination, flows_.size());
    flows_.push_back({*sighting});
  }
  ranks_.resize(flows_.size());
}

void Reconciler::take(const GatewayEntry& entry) {
  const auto tokens = find_tokens(entry.target);
  for (const auto& token : tokens) {
    for (auto [next, last] = by_token_.equal_range(token); next != last; ++next)
      match(next->second, entry, /*by_token=*/true);
  }
  if (!tokens.empty()) return;
  for (auto [next, last] = tunnels_by_destination_.equal_range(destination_of(entry)); next != last;
       ++next) {
    const auto seen = flows_[next->second].sighting.time;
    if (!entry.time || std::chrono::abs(*entry.time - seen) <= clock_tolerance)
      match(next->second, entry, /*by_token=*/false);
  }
}

void Reconciler::match(std::size_t flow, const GatewayEntry& entry, bool by_token) {
  const Rank rank{entry.action, by_token};
  if (ranks_[flow] >= rank) return;
  ranks_[flow] = rank;
  flows_[flow].gateway = entry.denies() ? Logged::denied : Logged::allowed;
  flows_[flow].line = entry.line;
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
