#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "evidence/json.hpp"

namespace canary {

// What is served on a port. `dns` is over UDP. `resolver` is no port: it stands for the way to a
// zone's name servers through a recursive resolver.
enum class Service : std::uint8_t { dns, dns_tcp, http, https, tcp, udp, resolver };
constexpr std::array<std::string_view, 7> service_names = {"dns", "dns-tcp", "http",    "https",
                                                           "tcp", "udp",     "resolver"};

// A place at which a token can arrive, as clients dial it.
struct Endpoint {
  std::string zone;
  Service service = Service::dns;
  std::string address;
  std::uint16_t port = 0;

  // "https 192.0.2.10:443 (canary.example.com)"
  [[nodiscard]] std::string text() const;
  bool operator==(const Endpoint&) const = default;
};

// "192.0.2.10" or "[2001:db8::10]", for use before a port.
std::string bracketed(const std::string& address);
inline bool is_ipv6(std::string_view address) { return address.find(':') != std::string::npos; }

struct AnnouncedZone {
  std::string name;
  std::vector<std::string> addresses;
  bool allow_private = false;
  bool rebinds = false;  // it has two addresses for a name to change between
};

// What a node serves. Plans and controls are made from this.
struct Announcement {
  std::vector<AnnouncedZone> zones;
  std::vector<Endpoint> endpoints;
};

void to_json(Json& json, Service service);
void from_json(const Json& json, Service& service);
void to_json(Json&, const Endpoint&);
void from_json(const Json&, Endpoint&);
void to_json(Json&, const AnnouncedZone&);
void from_json(const Json&, AnnouncedZone&);
void to_json(Json&, const Announcement&);
void from_json(const Json&, Announcement&);

}  // namespace canary
