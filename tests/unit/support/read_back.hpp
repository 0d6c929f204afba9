#pragma once

#include <string>

#include "common/base/json_fields.hpp"
#include "common/base/text.hpp"
#include "common/model/plan/planning.hpp"
#include "common/model/policy/policy_file.hpp"
#include "common/model/report/markers.hpp"

// The property that whatever is accepted can be read back, for the unit tests and the fuzzers.
// Pure functions: safe on any thread.
namespace canary::test {

// PostgreSQL cannot take a NUL out of JSON. The other things that it refuses, such as a lone
// surrogate, our own parser refuses too.
inline bool suits_postgres(const std::string& json) {
  return replaced(json, R"(\\)", "").find(R"(\u0000)") == std::string::npos;
}

template <typename Value>
bool reads_back(const Value& value) {
  const auto json = to_json(value);
  const auto read = parse_json_as<Value>(json);
  return read && to_json(*read) == json && suits_postgres(json);
}

// For the bytes of a policy that was accepted: as it is stored, and in a plan. Throws if the stored
// policy cannot be read.
inline bool policy_reads_back(std::string_view bytes, const Policy& accepted) {
  const auto stored = parse_stored_policy(bytes);
  if (to_json(stored.rules) != to_json(accepted.rules) || !reads_back(stored.rules)) return false;
  std::vector<Endpoint> served;
  for (const auto service : {Service::dns, Service::dns_tcp, Service::http, Service::https})
    served.push_back({"z.example", service, "192.0.2.1", 443});
  RunRequest request;
  request.plan.run = "r1";
  std::uint16_t last = 0;
  const auto made = make_plan(request, {AnnouncedZone{"z.example", {"192.0.2.1"}}, served, stored},
                              {[&](const std::string&) { return ++last; },
                               [](std::uint16_t) { return "c1" + std::string(48, 'a'); }});
  const auto* plan = std::get_if<Plan>(&made);
  return plan == nullptr || (reads_back(*plan) && to_json(*plan).size() <= max_plan_bytes);
}

}  // namespace canary::test
