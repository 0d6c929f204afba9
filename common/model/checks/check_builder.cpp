#include "common/model/checks/check_builder.hpp"

#include <algorithm>

#include "common/evidence/token.hpp"

namespace canary {

void CheckBuilder::add_errands(std::vector<ProbeRequest> errands, std::vector<std::string> names) const {
  const auto ipv4 = std::ranges::find_if_not(site.zone.addresses, is_ipv6);
  add({.method = Method::errands,
       .host = check.token,
       .address = ipv4 == site.zone.addresses.end() ? "" : *ipv4,
       .errands = std::move(errands),
       .names = std::move(names)});
}

std::string CheckBuilder::marked_name() const { return std::string(token_placeholder) + "." + site.zone.name; }

Attempt CheckBuilder::at_address(Method method, std::string type, Option option) const {
  return {.method = method,
          .host = check.host,
          .address = endpoint.address,
          .port = endpoint.port,
          .type = std::move(type),
          .option = std::move(option)};
}

std::string CheckBuilder::url_at(const std::string& host, const std::string& path) const {
  return url_for(endpoint, host, path);
}

std::string CheckBuilder::url_without_name(const std::string& host) const {
  return url_at(host, "/probe/" + check.token);
}

std::string CheckBuilder::redirecting_path() const { return "/redirect/" + fold_token(second_token); }

std::uint16_t standard_port(Service service) {
  return service == Service::https ? 443 : service == Service::http ? 80 : 53;
}

std::string url_for(const Endpoint& endpoint, const std::string& host, const std::string& path) {
  const bool standard = endpoint.port == standard_port(endpoint.service);
  return (endpoint.service == Service::https ? "https://" : "http://") + host +
         (standard ? "" : ":" + std::to_string(endpoint.port)) + path;
}

}  // namespace canary
