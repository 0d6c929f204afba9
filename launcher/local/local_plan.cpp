#include "launcher/local/local_plan.hpp"

#include <fmt/core.h>

#include "common/base/bytes.hpp"
#include "common/base/crypto.hpp"
#include "common/base/text.hpp"
#include "launcher/local/arrivals.hpp"
#include "launcher/local/filters.hpp"

namespace canary {
namespace {

// Resolvers answer for .test and .invalid themselves, and forward this like any name (RFC 6761).
constexpr const char* parent_zone = ".example.com";

std::vector<Endpoint> endpoints_in(const Zone& zone) {
  constexpr std::pair<Service, std::uint16_t> ports[] = {
      {Service::dns, 53},    {Service::dns_tcp, 53}, {Service::http, 80},
      {Service::https, 443}, {Service::tcp, 0},      {Service::udp, 0}};
  std::vector<Endpoint> endpoints;
  for (const auto& address : zone.addresses) {
    for (const auto& [service, port] : ports)
      endpoints.push_back({zone.name, service, address.ip_text(), port});
  }
  return endpoints;
}

PortSet ports_in(const api::PortList& list) {
  PortSet ports;
  for (const auto& item : list.items) {
    const auto some = PortSet::parse(item.text);
    if (!some) {
      throw std::runtime_error(fmt::format("'{}' is not a list of ports from 1 to 65535.\n{}",
                                           printable(item.text, 80), port_list_rule));
    }
    ports.add(*some);
  }
  return ports;
}

std::optional<double> within(const char* option, std::optional<double> seconds, double least,
                             double most) {
  if (!seconds || (*seconds >= least && *seconds <= most)) return seconds;
  throw std::runtime_error(
      fmt::format("{} is out of range.\nGive from {:g} to {:g} seconds.", option, least, most));
}

}  // namespace

LocalZone::LocalZone()
    : label(to_base32(random_bytes(zone_label_length)).substr(0, zone_label_length)),
      zone{.name = label + parent_zone, .nameservers = {"ns1." + label + parent_zone}},
      key_secret(random_bytes(32)),
      run(RunId::fresh(wall_clock())) {}

std::string LocalZone::control_host(std::uint16_t number) const {
  return TokenKey(0, key_secret).encode({control_environment, run, number}) + "." + zone.name;
}

Plan make_local_plan(const api::OpenRunRequest& request, ProbeKind probe, const Policy& policy,
                     const LocalMachine& machine, const LocalZone& local) {
  RunRequest wanted{.plan = {.run = local.run.text(),
                             .environment = request.environment,
                             .runtime = to_lower(trim(request.runtime)),
                             .network_mode = to_lower(trim(request.network_mode)),
                             .container = request.container,
                             .local = machine},
                    .only = request.checks.value_or(std::vector<std::string>()),
                    .probe = probe,
                    .neighbours = request.neighbours,
                    .declared_ports = request.declared_ports,
                    .seed = random_number(8),
                    // A metadata service is beyond this machine, as the image's registries are.
                    .host = {true, std::vector<std::string>(), false}};
  wanted.timeout = within("--timeout", request.timeout, 0.1, 600);
  wanted.settle = within("--settle", request.settle, 0, 600);
  auto& plan = wanted.plan;
  plan.local->control_host = local.control_host(control_of_probe);
  plan.deadline = within("--deadline", request.deadline, 0.1, 86400).value_or(plan.deadline);
  for (const auto& [name, value] : request.labels) plan.labels[name] = value.text;
  if (request.ports) plan.ports = ports_in(*request.ports);

  TokenKey key(0, local.key_secret);
  std::uint16_t last_number = 0;
  const TokenSource tokens{
      [&](const std::string& /*check*/) { return ++last_number; },
      [&](std::uint16_t number) { return key.encode({local_environment, local.run, number}); },
      [&](std::uint16_t number) { return key.encode({control_environment, local.run, number}); }};
  AnnouncedZone zone{.name = local.zone.name, .allow_private = true};
  for (const auto& address : local.zone.addresses) zone.addresses.push_back(address.ip_text());
  auto made = make_plan(wanted, {zone, endpoints_in(local.zone), policy}, tokens);
  if (const auto* refusal = std::get_if<PlanRefusal>(&made))
    throw std::runtime_error(refusal->reason);
  return std::get<Plan>(std::move(made));
}

}  // namespace canary
