#include "common/model/plan/plan.hpp"

#include "common/base/json_fields.hpp"
#include "tests/fuzz/fuzz.hpp"

void canary::fuzz(std::string_view input) {
  std::optional<Plan> plan;
  try {
    plan = read_plan(input);
  } catch (const std::runtime_error&) {
    return;  // it is for another protocol
  }
  if (!plan) return;
  const auto json = to_json(*plan);
  const auto read = read_plan(json);
  require(read && to_json(*read) == json);
}
