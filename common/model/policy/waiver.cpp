#include "common/model/policy/waiver.hpp"

#include "common/base/json_fields.hpp"

namespace canary {

std::string Waiver::last_day() const {
  const auto time = format_time(until);
  return time.substr(0, time.find('T'));
}

void to_json(Json& json, const Waiver& waiver) {
  json = {{"check", waiver.check},
          {"until", waiver.last_day()},
          {"reason", waiver.reason},
          {"ports", waiver.ports},
          {"expired", waiver.expired}};
}

CANARY_FROM_JSON(Waiver, check, until, reason, ports, expired)

}  // namespace canary
