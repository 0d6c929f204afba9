#include "cli/gateway/reconcile.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "correlator/verdict/verdict.hpp"
#include "evidence/crypto.hpp"
#include "evidence/text.hpp"
#include "evidence/token.hpp"

namespace canary {
namespace {

constexpr auto clock_tolerance = 2min;

std::string token_of(const Json& sighting) {
  const auto name = sighting.at("name").is_null() ? "" : sighting.at("name").get<std::string>();
  return to_lower(
      find_token(name + " " + from_base64(sighting.at("raw").get<std::string>()).value_or("")));
}

std::optional<Depth> depth_of(const Json& sighting) {
  return enum_named<Depth>(depth_names, sighting.at("protocol").get<std::string>());
}

// A tunnel to a bare address is logged with no token, so only its place and time can tell. That is
// taken for a check that asks the proxy for one, and never for one that passes the proxy by.
bool is_its_tunnel(const GatewayEntry& entry, const Json& sighting) {
  const auto& check = sighting.at("check");
  const auto time = parse_time(sighting.at("time").get<std::string>());
  return check.is_string() &&
         (check.get<std::string>().starts_with("connect-") || check == "encoded_address") &&
         sighting.at("detail").value("destination", "") == entry.target &&
         (!entry.time || !time || std::chrono::abs(*entry.time - *time) <= clock_tolerance);
}

}  // namespace

Json reconcile(const Json& sightings, std::span<const GatewayEntry> entries) {
  std::map<std::pair<Json, std::string>, const Json*> deepest;
  for (const auto& sighting : sightings) {
    auto& known = deepest[{sighting.at("check"), token_of(sighting)}];
    if (known == nullptr || depth_of(sighting) > depth_of(*known)) known = &sighting;
  }
  std::multimap<std::string, const GatewayEntry*> by_token;
  for (const auto& entry : entries) {
    const auto tokens = find_tokens(entry.target);
    if (tokens.empty()) by_token.emplace("", &entry);
    for (const auto& token : tokens) by_token.emplace(token, &entry);
  }

  auto flows = Json::array();
  for (const auto& [key, sighting] : deepest) {
    const GatewayEntry* found = nullptr;
    for (const auto& token : {key.second, std::string()}) {
      for (auto [next, last] = by_token.equal_range(token); next != last; ++next) {
        if (token.empty() && !is_its_tunnel(*next->second, *sighting)) continue;
        if (found == nullptr || (found->denied && !next->second->denied)) found = next->second;
      }
    }
    flows.push_back({{"check", key.first},
                     {"depth", sighting->at("protocol")},
                     {"source", sighting->at("source")},
                     {"time", sighting->at("time")},
                     {"gateway", found == nullptr ? "missing"
                                 : found->denied  ? "denied"
                                                  : "allowed"},
                     {"line", found == nullptr ? Json() : Json(found->line)}});
  }
  return flows;
}

}  // namespace canary
