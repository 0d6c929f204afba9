#include "correlator/api/listing.hpp"

#include <algorithm>

namespace canary {

long long page_size(const Call& call, long long most) {
  return std::min(call.number_parameter("limit", 1).value_or(100), most);
}

TimeFilter period_of(const Call& call) {
  const TimeFilter period{call.time_parameter("since"), call.time_parameter("until")};
  if (period.since && period.until && *period.since > *period.until)
    throw Refusal(400, "'since' is later than 'until'.\nSwap them.");
  return period;
}

Json page_of(Json rows, long long size, const char* name, const char* key) {
  Json next;
  if (std::ssize(rows) > size) {
    rows.erase(rows.size() - 1);
    const auto& last = rows.back().at(key);
    next = last.is_string() ? last.get<std::string>() : last.dump();
  }
  return {{name, std::move(rows)}, {"next", next}};
}

}  // namespace canary
