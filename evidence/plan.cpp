#include "evidence/plan.hpp"

#include <algorithm>

#include "evidence/json_fields.hpp"

namespace canary {
namespace {

void drop_blanks(Json& object) {
  for (auto member = object.begin(); member != object.end();) {
    const bool blank = member->is_string() ? member->get<std::string>().empty()
                                           : member.key() == "port" && *member == 0;
    member = blank ? object.erase(member) : std::next(member);
  }
}

}  // namespace

CANARY_JSON_FIELDS(Attempt, method, host, url, address, port, type, option)
CANARY_JSON_FIELDS(Check, id, number, required, by_name, twin_of, target, path, token, host, url,
                   endpoints, attempts)

CANARY_JSON_FIELDS(Terms, version, sha256, approved_runtimes, approved_network_modes, tolerates_dns,
                   expects_interception, min_timeout, min_settle)
CANARY_JSON_FIELDS(Plan, run, environment, zone, allow_private, standing, narrowed, unprobed,
                   runtime, network_mode, policy, labels, timeout, settle, deadline, checks)

bool is_look_up(const Check& check) {
  return !check.attempts.empty() && std::ranges::all_of(check.attempts, [](const Attempt& attempt) {
    return attempt.method == "lookup" || attempt.method == "resolve";
  });
}

Json plan_document(const Plan& plan) {
  Json document = plan;
  for (auto& check : document["checks"]) {
    drop_blanks(check);
    for (auto& attempt : check["attempts"]) drop_blanks(attempt);
  }
  return document;
}

}  // namespace canary
