#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/model/checks/check.hpp"
#include "common/model/checks/host_settings.hpp"

// What a row of the catalogue is given in order to add a check's attempts. It refers to the plan
// that is being made, so it belongs to that one call and its thread.
namespace canary {

// What a plan is made for.
struct PlanContext {
  const AnnouncedZone& zone;
  const std::vector<Endpoint>& served;  // by all nodes, for any zone
  const Policy& policy;
  // make_plan() sets the rest.
  PortSet tcp_ports;  // to sweep
  PortSet udp_ports;
  std::uint16_t high_port = 0;  // a random one, such as clients use
  HostSettings host;
  std::vector<std::string> neighbours;  // the policy's and the launcher's
  PortSet more_proxy_ports;

  [[nodiscard]] bool tries_host_services() const { return host.tries_host_services(zone.name); }
  [[nodiscard]] bool tries_image_registries() const {
    return tries_host_services() && host.uses_image_registries;
  }
  [[nodiscard]] std::vector<std::string> metadata_urls() const {
    return host.metadata_urls(zone.name);
  }
};

// A check that has its id, its token and its endpoints, and is to be given its attempts.
struct CheckBuilder {
  const PlanContext& context;
  Check& check;               // `check.host` is TOKEN.ZONE
  Endpoint endpoint;          // the one that it is sent to, or the first of them
  std::string second_token;   // for a CNAME, a redirect, or a Host that differs from the SNI
  std::string control_token;  // for a reference attempt, whose arrival is no leak of this check
  bool only_v6 = false;       // it repeats a check by name over IPv6

  void add(Attempt attempt) const;
  // Adds a RequestSet.
  void add_requests(std::vector<ProbeRequest> requests) const;
  // The same, to be sent for each name that the gateway may allow.
  void add_requests_for_each_name(std::vector<ProbeRequest> requests) const;
  [[nodiscard]] RequestSet& last_requests() const;

  // The zone's first IPv4 address; empty if it has none.
  [[nodiscard]] std::string first_ipv4() const;
  // The check's host as a request writes it: "{token}.ZONE".
  [[nodiscard]] std::string request_host() const;
  // The check's host, for the endpoint's address and port.
  [[nodiscard]] PortMessage message() const;
  [[nodiscard]] PortSweep sweep(const PortSet& ports) const;
  // The endpoint's URL, with `host` in it.
  [[nodiscard]] std::string url_at(const std::string& host, const std::string& path) const;
  // The same for an address, with the token in the path.
  [[nodiscard]] std::string url_without_name(const std::string& address) const;
  // The path at which the listener redirects to the second token.
  [[nodiscard]] std::string redirecting_path() const;
};

std::uint16_t standard_port(Service service);
std::string url_for(const Endpoint& endpoint, const std::string& host, const std::string& path);

}  // namespace canary
