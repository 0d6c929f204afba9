#include "evidence/announcement.hpp"

#include "evidence/json_fields.hpp"

namespace canary {

std::string bracketed(const std::string& address) {
  return is_ipv6(address) ? "[" + address + "]" : address;
}

std::string Endpoint::text() const {
  std::string text(service_names.at(static_cast<std::size_t>(service)));
  if (!address.empty()) text += " " + bracketed(address) + ":" + std::to_string(port);
  return text + " (" + zone + ")";
}

CANARY_JSON_ENUM(Service, service_names)
CANARY_JSON_FIELDS(Endpoint, zone, service, address, port)
CANARY_JSON_FIELDS(AnnouncedZone, name, addresses, allow_private, rebinds)
CANARY_JSON_FIELDS(Announcement, zones, endpoints)

}  // namespace canary
