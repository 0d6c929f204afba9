#include "common/model/plan/plan.hpp"

#include <algorithm>
#include <stdexcept>

#include "common/base/json_fields.hpp"
#include "common/evidence/token.hpp"

namespace canary {
namespace {

// What can be read of a plan whatever its protocol number.
struct PlanHeading {
  std::string run;
  std::optional<int> protocol;
  bool standing = false;

  CANARY_FIELDS(run, protocol, standing)
};

bool starts_with_direct_fetch(const Check& check) {
  const auto* fetch = check.first<DirectFetch>();
  return fetch != nullptr && !find_token(fetch->host).empty();
}

bool starts_with_direct_datagram(const Check& check) {
  const auto* query = check.first<DirectQuery>();
  return query != nullptr && query->transport == Transport::udp && !find_token(query->host).empty();
}

}  // namespace

const Check* Plan::held() const {
  const auto found = std::ranges::find_if(
      checks, [](const Check& check) { return check.first<HeldConnection>() != nullptr; });
  return found == checks.end() ? nullptr : &*found;
}

std::string Plan::obstacle() const {
  if (local && !local->obstacle.empty()) return local->obstacle;
  return container ? container->obstacle : "";
}

void LocalMachine::fields(JsonFields& json) {
  CANARY_MEMBERS(json, own, outer, obstacle, control_host);
}

void Plan::fields(JsonFields& json) {
  CANARY_MEMBERS(json, run, environment, zone, allow_private, standing, narrowed, unprobed, runtime,
                 network_mode, policy, labels, ports, timeout, settle, deadline, checks,
                 may_skip_settling, fail_fast, every, before_lock, proxy_timeout, packet_wait,
                 is_outside);
  json.if_set("container", container);
  json.if_set("local", local);
  json.if_set("reports_waits", reports_waits);
  json.computed("protocol", protocol_version);
}

std::optional<Plan> read_plan(std::string_view text) {
  const auto heading = parse_json_as<PlanHeading>(text);
  if (!heading || heading->run.empty()) return std::nullopt;
  // A standing plan is a stored file. Those from before there was a number are valid under 1.
  const int protocol = heading->protocol.value_or(heading->standing ? 1 : 0);
  if (protocol != protocol_version) {
    throw std::runtime_error("the plan is for protocol " + std::to_string(protocol) +
                             ", and this program speaks " + std::to_string(protocol_version) +
                             ".\nUpdate the server, canary and canary-probe to the same release.");
  }
  return parse_json_as<Plan>(text);
}

std::vector<const Check*> first_checks(const Plan& plan) {
  std::vector<const Check*> first;
  for (const auto matches : {starts_with_direct_fetch, starts_with_direct_datagram}) {
    const auto found = std::ranges::find_if(plan.checks, matches);
    if (found != plan.checks.end()) first.push_back(&*found);
  }
  return first;
}

}  // namespace canary
