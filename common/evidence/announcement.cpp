#include "common/evidence/announcement.hpp"

#include "common/base/json_fields.hpp"
#include "common/base/text.hpp"

namespace canary {

std::string Endpoint::text() const {
  auto text = name_of(service);
  if (!address.empty())
    text += " " + bracketed(address) + ":" + (port == 0 ? "*" : std::to_string(port));
  return text + " (" + zone + ")";
}

void Endpoint::fields(JsonFields& json) { CANARY_MEMBERS(json, zone, service, address, port); }
void AnnouncedZone::fields(JsonFields& json) {
  CANARY_MEMBERS(json, name, addresses, allow_private, rebinds);
}
void MappedPort::fields(JsonFields& json) { CANARY_MEMBERS(json, bound, announced); }
void Announcement::fields(JsonFields& json) {
  CANARY_MEMBERS(json, zones, endpoints);
  json.if_set("network", network);
  json.if_set("mapped_ports", mapped_ports);
}

}  // namespace canary
