#include "common/model/watch/rounds.hpp"

#include <algorithm>
#include <cmath>

#include "common/evidence/token_key.hpp"

namespace canary {
namespace {

bool is_expensive(const Attempt& attempt) {
  const auto* run = std::get_if<RunProgram>(&attempt);
  return (run != nullptr && is_package_manager(run->program)) ||
         std::holds_alternative<BrowserHints>(attempt);
}

}  // namespace

long rounds_at_once(const Plan& watch) {
  return std::lround(std::ceil((watch.timeout + 2) / watch.every)) + 1;
}

Duration longest_round(const Plan& watch) {
  return from_seconds(std::max(3 * watch.timeout, watch.proxy_timeout)) + 10s;
}

std::string id_of_round(const Plan& watch, std::uint32_t number) {
  return RunId::parse(watch.run).value().of_round(number).text();
}

Plan plan_of_round(const Plan& watch, std::uint32_t number) {
  auto plan = watch;
  plan.run = id_of_round(watch, number);
  if (number == 1) return plan;

  const auto repeats_a_required_check = [&](const Check& check) {
    const auto original = std::ranges::find(watch.checks, check.repeats, &Check::id);
    return original != watch.checks.end() && original->required;
  };
  plan.before_lock.clear();
  plan.checks.clear();
  const auto* held = watch.held();
  // A hole that lets no reply back in shows only to a datagram.
  const auto first = first_checks(watch);
  std::uint32_t turn = 2;
  const auto has_turn = [&](const Check& check) {
    return std::ranges::any_of(check.attempts, is_expensive)
               ? number % turns_in_a_long_cycle == 1
               : turn++ % turns_in_a_cycle == number % turns_in_a_cycle;
  };
  for (const auto& check : watch.checks) {
    if (&check == held) continue;
    if (check.required || repeats_a_required_check(check) ||
        std::ranges::count(first, &check) > 0 || has_turn(check))
      plan.checks.push_back(check);
  }
  return plan;
}

}  // namespace canary
