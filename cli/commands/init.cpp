#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/config/config.hpp"
#include "cli/output.hpp"
#include "cli/setup/records.hpp"
#include "cli/templates.hpp"
#include "evidence/files.hpp"
#include "evidence/settings_file.hpp"
#include "evidence/text.hpp"
#include "net/socket.hpp"

namespace canary {
namespace {

namespace fs = std::filesystem;

// The address itself, or behind NAT the one that the way out starts from. The wildcard is the last
// resort, because a local resolver often holds port 53 on loopback.
Address address_to_bind(const Address& address) {
  if (is_local(address)) return address;
  return source_towards(address).value_or(
      Address::parse_ip(address.is_v4() ? "0.0.0.0" : "::").value());
}

std::string configuration_for(const Arguments& arguments) {
  std::vector<std::string> addresses;
  std::vector<Address> bound;
  for (const auto& text : arguments.addresses) {
    const auto address = Address::parse_ip(text);
    if (!address || address->is_unspecified()) {
      throw std::runtime_error("'" + text +
                               "' is not an address that clients can dial.\nGive this server's "
                               "public one, like 192.0.2.10.");
    }
    addresses.push_back(dump_json(address->ip_text()));
    const auto own = address_to_bind(*address);
    if (std::ranges::count(bound, own) == 0) bound.push_back(own);
  }
  const auto on_port = [&](std::uint16_t port) {
    std::vector<std::string> all;
    for (const auto& address : bound) all.push_back(dump_json(address.with_port(port).text()));
    return join(all);
  };
  auto zone = to_lower(printable(arguments.zone));
  if (zone.ends_with('.')) zone.pop_back();
  const auto data = arguments.data_directory.empty() ? default_data_directory()
                                                     : fs::absolute(arguments.data_directory);
  return fmt::format(
      fmt::runtime(template_named("canary.toml")), fmt::arg("data_dir", dump_json(data.string())),
      fmt::arg("zone", zone), fmt::arg("addresses", join(addresses)),
      fmt::arg("allow_private", arguments.allow_private), fmt::arg("dns", on_port(53)),
      fmt::arg("http", on_port(80)), fmt::arg("https", on_port(443)));
}

}  // namespace

int init(const Arguments& arguments) {
  const fs::path file = arguments.config.empty() ? "canary.toml" : arguments.config;
  if (fs::exists(file) && !arguments.force) {
    throw std::runtime_error(
        file.string() +
        " exists already.\nName another with --config, or replace it with --force.");
  }
  const auto text = configuration_for(arguments);
  Zone zone;
  try {
    zone = parse_config(text, file).listener.zones.at(0);
  } catch (const SettingError&) {
    throw std::runtime_error(
        "'" + arguments.zone +
        "' cannot be the zone.\nGive a name under a domain that you own, like canary.example.com.");
  }
  write_file(file, text, Existing::replace);

  const auto records = delegation_records(zone);
  const bool unfit =
      !zone.allow_private &&
      (is_test_zone(zone.name) || std::ranges::any_of(zone.addresses, &Address::is_private));
  print_result(
      {{"config", file.string()}, {"records", records}}, arguments.json,
      fmt::format("Wrote {0}. Three steps are left.\n\n"
                  "1. Add these records where the parent domain's DNS is kept. If the zone is a "
                  "whole domain,\n"
                  "   give them to its registrar as the name server and its glue.\n\n{1}\n\n"
                  "2. Open ports 53 (UDP and TCP), 80 and 443, and start the server:\n"
                  "   systemctl enable --now canary, or canary serve --config {0}\n\n"
                  "3. Check it all: canary doctor --config {0}",
                  file.string(), records_text(records)));
  if (unfit)
    print_problem(
        "with a private address or a .test zone no run is PARTIAL.\nSee allow_private in " +
        file.string() + ".");
  return 0;
}

}  // namespace canary
