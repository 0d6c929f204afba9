#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/address.hpp"
#include "common/base/json.hpp"

// What a listener tells the correlator that it serves, and the constants that it shares with
// probes. These are plain values, for any thread.
namespace canary {

// What is served on a port. `dns` is over UDP. `resolver` is not a port: it stands for the path to
// a zone's name servers through a recursive resolver.
enum class Service : std::uint8_t { dns, dns_tcp, http, https, tcp, udp, resolver };
constexpr auto service_names =
    std::to_array<std::string_view>({"dns", "dns-tcp", "http", "https", "tcp", "udp", "resolver"});
constexpr const auto& names_of(Service /*any*/) { return service_names; }

// What the listener's answers start with, over HTTP and on raw TCP ports.
constexpr std::string_view receipt_word = "canary-receipt";
// After a request under this path, the listener lets a connection stay quiet for long.
constexpr std::string_view held_path = "/probe/held/";

// An address and port at which a token can arrive, as clients see it.
struct Endpoint {
  std::string zone;
  Service service = Service::dns;
  std::string address;
  std::uint16_t port = 0;

  // An endpoint of `listen.everything`. Its service is `tcp` for the TCP ports that no program
  // holds, and `udp` for all that the tap reads.
  [[nodiscard]] bool is_every_port() const { return port == 0 && !address.empty(); }
  // "https 192.0.2.10:443 (canary.example.com)"
  [[nodiscard]] std::string text() const;
  bool operator==(const Endpoint&) const = default;
  void fields(JsonFields& json);
};

struct AnnouncedZone {
  std::string name;
  std::vector<std::string> addresses;
  bool allow_private = false;
  bool rebinds = false;  // it has a second address, for DNS rebinding checks

  void fields(JsonFields& json);
};

// A port that clients know by another number, because a NAT is in between.
struct MappedPort {
  std::uint16_t bound = 0;
  std::uint16_t announced = 0;

  void fields(JsonFields& json);
};

// What a node serves. Plans and controls are made from this.
struct Announcement {
  std::vector<AnnouncedZone> zones;
  std::vector<Endpoint> endpoints;
  std::string network;  // its network_namespace_id()
  std::vector<MappedPort> mapped_ports;

  void fields(JsonFields& json);
};

}  // namespace canary
