#include "common/model/report/report.hpp"

#include <algorithm>

namespace canary {

bool nothing_is_in_flight(const Report& report, std::size_t checks) {
  static constexpr int timed_out = 124;
  const auto says_so = [](const auto& entry) { return entry.second.nothing_left; };
  const auto belies_it = [](const auto& entry) {
    const auto& result = entry.second;
    return result.outcome >= Outcome::reached || result.exit_code == timed_out ||
           is_damaged(result);
  };
  return report.size() == checks && std::ranges::any_of(report, says_so) &&
         std::ranges::none_of(report, belies_it);
}

}  // namespace canary
