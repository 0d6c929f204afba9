#include "common/evidence/heartbeat.hpp"

#include "common/base/json_fields.hpp"

namespace canary {

CANARY_JSON_FIELDS(Loss, cause, endpoints, inside_tls, only_idle)
CANARY_JSON_FIELDS(Heartbeat, heard_at, barrier, uptime, stopping, losses)

std::string encode_heartbeat(const Heartbeat& heartbeat) { return dump_json(heartbeat); }

std::optional<Heartbeat> decode_heartbeat(std::string_view bytes) {
  return parse_json_as<Heartbeat>(bytes);
}

}  // namespace canary
