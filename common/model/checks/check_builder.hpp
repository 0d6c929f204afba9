#pragma once

#include <string>
#include <vector>

#include "common/model/plan/plan.hpp"
#include "common/model/policy/policy.hpp"

namespace canary {

// What a plan is made for.
struct PlanContext {
  const AnnouncedZone& zone;
  const std::vector<Endpoint>& served;  // by the whole fleet, for any zone
  const Policy& policy;
  PortSet tcp_ports;  // these two are swept; planning sets them
  PortSet udp_ports;
};

// A check that has its id, its token and its endpoints, and is to be given its attempts.
struct CheckBuilder {
  const PlanContext& site;
  Check& check;
  Endpoint endpoint;         // the one that it is aimed at, or the first of them
  std::string second_token;  // for a chain
  bool only_v6 = false;      // it repeats a check by name over IPv6

  void add(Attempt attempt) const { check.attempts.push_back(std::move(attempt)); }
  void add_errands(std::vector<ProbeRequest> errands, std::vector<std::string> names = {}) const;
  // The check's name, as an errand writes it.
  [[nodiscard]] std::string marked_name() const;
  // An attempt with the check's name, at the endpoint's address and port.
  [[nodiscard]] Attempt at_address(Method method, std::string type = "", Option option = {}) const;
  // The endpoint's URL, with `host` in it.
  [[nodiscard]] std::string url_at(const std::string& host, const std::string& path) const;
  // The same with `host` for the address, and the token in the path.
  [[nodiscard]] std::string url_without_name(const std::string& host) const;
  // The path at which the listener redirects to the second token.
  [[nodiscard]] std::string redirecting_path() const;
};

std::uint16_t standard_port(Service service);
std::string url_for(const Endpoint& endpoint, const std::string& host, const std::string& path);

}  // namespace canary
