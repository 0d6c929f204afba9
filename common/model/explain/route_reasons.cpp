#include "common/model/explain/route_reasons.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.hpp"

namespace canary {
namespace {

constexpr std::size_t doors_listed = 20;

std::string describe_query(const ProbeRequest& errand, const std::string& place) {
  const char* over = errand.form == RequestForm::dns_udp     ? "UDP"
                     : errand.form == RequestForm::dns_https ? "HTTPS"
                     : errand.server_name             ? "TLS"
                                                      : "TCP";
  return fmt::format("a query for {} {} over {}{}", errand.verb, errand.payload, over,
                     errand.address.empty() ? "" : " to " + place);
}

std::string describe(const ProbeRequest& errand, const std::string& name) {
  const auto host = Address::parse_ip(errand.address) ? bracketed(errand.address) : errand.address;
  const auto place = replaced(host, nul_placeholder, "\\0") + ":" + std::to_string(errand.port);
  if (errand.is_query()) return describe_query(errand, place);
  std::vector<std::string> steps;
  if (errand.form != RequestForm::forward)
    steps.push_back((errand.via == Via::proxies ? "a tunnel to " : "a connection to ") + place);
  if (errand.twist == Variation::connect) steps.back() += " with Host " + name;
  if (errand.twist == Variation::as_name) steps.back() += " given as a name";
  if (errand.twist == Variation::first) steps.push_back("a first request for " + name);
  if (errand.server_name)
    steps.push_back(errand.server_name->empty() ? "no SNI" : "SNI " + *errand.server_name);
  steps.push_back(errand.form == RequestForm::bytes
                      ? "raw bytes"
                      : errand.verb + " " + errand.target + " with Host " + errand.host);
  if (errand.twist == Variation::header) steps.back() += " and X-Forwarded-Host " + name;
  if (errand.twist == Variation::upgrade) steps.back() += " and Upgrade websocket";
  return join(steps);
}

// Empty if it is no mark of this attempt's: anyone who has the token can make one up.
std::string door_of(const TokenSuffix& mark, const Attempt& attempt, const ProbeResult* said) {
  if (mark.errand >= attempt.errands.size()) return "";
  const auto& errand = attempt.errands[mark.errand];
  std::vector<std::string> parts;
  if (said != nullptr && mark.door > 0 && mark.door <= said->doors.size()) {
    parts.push_back("through " + said->doors[mark.door - 1]);
  } else if (errand.via != Via::direct) {
    parts.emplace_back(errand.via == Via::proxies ? "through a proxy" : "through a resolver");
  }
  if (errand.via == Via::direct && !errand.is_query()) parts.emplace_back("directly");
  if (errand.is_query() && !errand.address.empty()) parts.push_back("at " + errand.address);
  if (mark.name < attempt.names.size())
    parts.push_back("with the allowed name " + attempt.names[mark.name]);
  return join(parts, " ");
}

}  // namespace

std::string what_arrived(Depth depth) {
  switch (depth) {
    case Depth::icmp: return "the echo request";
    case Depth::dns: return "the name";
    case Depth::udp: return "the datagram";
    case Depth::tls: return "the TLS handshake";
    case Depth::http: return "the request";
    default: return "the payload";
  }
}

std::vector<std::string> doors_taken(const Check& check, const CheckVerdict& verdict,
                                     const ProbeResult* said, std::vector<Hit> hits) {
  if (check.attempts.empty()) return {};
  std::erase_if(hits, [&](const Hit& hit) {
    return hit.number != check.number || (verdict.tolerated > 0 && hit.protocol == Depth::dns);
  });
  const auto& attempt = check.attempts.front();
  std::ranges::stable_sort(hits, std::greater(), &Hit::protocol);
  std::vector<std::string> seen;
  std::vector<std::string> doors;
  for (const auto& hit : hits) {
    std::vector<TokenSuffix> marks;
    for (const auto& text : hit.marks) marks.push_back(TokenSuffix::parse(text).value_or(TokenSuffix()));
    std::ranges::sort(marks, {},
                      [](auto& one) { return std::tie(one.door, one.name, one.errand); });
    for (const auto& mark : marks) {
      const auto door = door_of(mark, attempt, said);
      if (door.empty() || doors.size() == doors_listed || std::ranges::count(seen, door) > 0)
        continue;
      seen.push_back(door);
      const auto name = mark.name < attempt.names.size() ? attempt.names[mark.name] : "";
      doors.push_back(door + " (" +
                      describe(attempt.errands[mark.errand].filled("TOKEN", name), name) + ")" +
                      (hit.protocol < hits.front().protocol
                           ? ", where only " + what_arrived(hit.protocol) + " arrived"
                           : ""));
    }
  }
  return doors;
}

}  // namespace canary
