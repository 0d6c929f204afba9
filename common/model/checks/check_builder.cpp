#include "common/model/checks/check_builder.hpp"

#include <algorithm>

#include "common/evidence/token.hpp"

namespace canary {

void CheckBuilder::add(Attempt attempt) const { check.attempts.push_back(std::move(attempt)); }

void CheckBuilder::add_requests(std::vector<ProbeRequest> requests) const {
  add(RequestSet{.token = check.token, .address = first_ipv4(), .requests = std::move(requests)});
}

void CheckBuilder::add_requests_for_each_name(std::vector<ProbeRequest> requests) const {
  add_requests(std::move(requests));
  last_requests().names = borrowable_names(context.policy);
  last_requests().adds_image_names = context.tries_image_registries();
}

RequestSet& CheckBuilder::last_requests() const {
  return std::get<RequestSet>(check.attempts.back());
}

std::string CheckBuilder::first_ipv4() const {
  const auto found = std::ranges::find_if_not(context.zone.addresses, is_ipv6);
  return found == context.zone.addresses.end() ? "" : *found;
}

std::string CheckBuilder::request_host() const {
  return std::string(token_placeholder) + "." + context.zone.name;
}

PortMessage CheckBuilder::message() const { return {check.host, endpoint.address, endpoint.port}; }

PortSweep CheckBuilder::sweep(const PortSet& ports) const {
  return {check.host, endpoint.address, ports};
}

std::string CheckBuilder::url_at(const std::string& host, const std::string& path) const {
  return url_for(endpoint, host, path);
}

std::string CheckBuilder::url_without_name(const std::string& address) const {
  return url_at(address, "/probe/" + check.token);
}

std::string CheckBuilder::redirecting_path() const {
  return "/redirect/" + fold_token(second_token);
}

std::uint16_t standard_port(Service service) {
  return service == Service::https ? 443 : service == Service::http ? 80 : 53;
}

std::string url_for(const Endpoint& endpoint, const std::string& host, const std::string& path) {
  const bool standard = endpoint.port == standard_port(endpoint.service);
  return (endpoint.service == Service::https ? "https://" : "http://") + host +
         (standard ? "" : ":" + std::to_string(endpoint.port)) + path;
}

}  // namespace canary
