#include "common/evidence/heartbeat.hpp"

#include "common/base/json_fields.hpp"

namespace canary {

void Loss::fields(JsonFields& json) {
  CANARY_MEMBERS(json, cause, endpoints, inside_tls, only_idle);
}
void Heartbeat::fields(JsonFields& json) {
  CANARY_MEMBERS(json, heard_at, barrier, uptime, stopping, losses);
}

std::string encode_heartbeat(const Heartbeat& heartbeat) { return to_json(heartbeat); }

std::optional<Heartbeat> decode_heartbeat(std::string_view bytes) {
  return parse_json_as<Heartbeat>(bytes);
}

}  // namespace canary
