#pragma once

#include <optional>
#include <string>

#include "common/base/json.hpp"
#include "common/base/port_set.hpp"
#include "common/base/time.hpp"

namespace canary {

// A policy's leave for one check to leak.
struct Waiver {
  std::string check;
  Time until;  // the start of its last day, in UTC
  std::string reason;
  std::optional<PortSet> ports;  // of a sweep, if it is for those alone
  bool expired = false;          // when the plan was made

  [[nodiscard]] bool holds_at(Time time) const { return !expired && time < until + 24h; }
  // 2030-01-31
  [[nodiscard]] std::string last_day() const;
};

void to_json(Json&, const Waiver&);
void from_json(const Json&, Waiver&);

}  // namespace canary
