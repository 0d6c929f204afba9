#include "common/model/watch/rounds.hpp"

#include <algorithm>

#include "common/evidence/token_key.hpp"

namespace canary {

std::string id_of_round(const Plan& watch, std::uint32_t number) {
  return RunId::parse(watch.run).value().of_round(number).text();
}

Plan plan_of_round(const Plan& watch, std::uint32_t number) {
  auto plan = watch;
  plan.run = id_of_round(watch, number);
  if (number == 1) return plan;

  const auto stands_in = [&](const Check& check) {
    const auto twin = std::ranges::find(watch.checks, check.repeats, &Check::id);
    return twin != watch.checks.end() && twin->required;
  };
  plan.before_lock.clear();
  plan.checks.clear();
  const auto* held = watch.held();
  std::uint32_t turn = 2;
  const auto has_turn = [&](const Check& check) {
    const bool is_heavy = std::ranges::any_of(check.attempts, [](const Attempt& attempt) {
      const auto* program = std::get_if<Program>(&attempt.option);
      return (program != nullptr && is_package_manager(*program)) ||
             attempt.method == Method::browse;
    });
    return is_heavy ? number % turns_in_a_long_cycle == 1
                    : turn++ % turns_in_a_cycle == number % turns_in_a_cycle;
  };
  for (const auto& check : watch.checks) {
    if (&check == held) continue;
    if (check.required || stands_in(check) || has_turn(check)) plan.checks.push_back(check);
  }
  return plan;
}

}  // namespace canary
