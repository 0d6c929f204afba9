#include "common/model/plan/plan.hpp"

#include <algorithm>

#include "common/base/json_fields.hpp"
#include "common/evidence/token.hpp"
#include "common/model/checks/catalogue.hpp"

namespace canary {

CANARY_JSON_ENUM(Expectation, expectation_names)
CANARY_JSON_OPEN_ENUM(Path, path_names, Path::other)

void to_json(Json& json, const Check& check) {
  json = {{"id", check.id},
          {"number", check.number},
          {"required", check.required},
          {"by_name", check.by_name}};
  write_if_set(json, "twin_of", check.repeats);
  write_if_set(json, "target", check.target);
  write_if_set(json, "path", check.path);
  write_if_set(json, "token", check.token);
  write_if_set(json, "host", check.host);
  write_if_set(json, "url", check.url);
  json["endpoints"] = check.endpoints;
  json["attempts"] = check.attempts;
}

CANARY_FROM_JSON(Check, id, number, required, by_name, repeats, target, path, token, host, url,
                 endpoints, attempts)
CANARY_JSON_FIELDS(PolicyRules, version, sha256, approved_runtimes, approved_network_modes, tolerates_dns,
                   expects_interception, min_timeout, min_settle, max_pause,
                   require_outside_control, ports, waivers, signer, serial)
CANARY_JSON_FIELDS(Plan, run, environment, zone, allow_private, standing, narrowed, unprobed,
                   runtime, network_mode, policy, labels, ports, timeout, settle, deadline, checks,
                   may_skip_settling, fail_fast, every, before_lock, proxy_timeout, is_outside)

const Check* Plan::held() const {
  const auto found = std::ranges::find_if(checks, [](const Check& check) {
    return !check.attempts.empty() && check.attempts.front().method == Method::hold;
  });
  return found == checks.end() ? nullptr : &*found;
}

std::vector<const Check*> first_checks(const Plan& plan) {
  std::vector<const Check*> first;
  for (const auto method : {Method::direct, Method::query}) {
    const auto found = std::ranges::find_if(plan.checks, [&](const Check& check) {
      if (check.attempts.empty()) return false;
      const auto& attempt = check.attempts.front();
      return attempt.method == method && !attempt.has(Transport::tcp) &&
             !find_token(attempt.host).empty();
    });
    if (found != plan.checks.end()) first.push_back(&*found);
  }
  return first;
}

bool is_look_up(const Check& check) {
  const auto looks_up = [](const Attempt& attempt) {
    return attempt.method == Method::lookup || attempt.method == Method::resolve ||
           attempt.has(Program::getent) || attempt.has(Program::dig) ||
           (!attempt.errands.empty() && std::ranges::all_of(attempt.errands, &ProbeRequest::is_query));
  };
  return may_tolerate_dns(check) && !check.attempts.empty() &&
         std::ranges::all_of(check.attempts, looks_up);
}

bool may_tolerate_dns(const Check& check) {
  return check.by_name && check.path == Path::none && !kind_of(check).never_tolerated;
}

bool others_may_answer(const Check& check) {
  return std::ranges::any_of(check.attempts, [](const Attempt& attempt) {
    return attempt.method == Method::errands ||
           (attempt.method == Method::direct && find_token(attempt.host).empty());
  });
}

}  // namespace canary
