#include "cli/serve/zones.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "common/evidence/token.hpp"
#include "common/model/coverage/zone_validation.hpp"

namespace canary {
namespace {

// A chain check puts two tokens before the zone's name.
constexpr std::size_t max_zone_length = 253 - 2 * (token_length + 1);

std::string domain_name(const Setting& setting, std::size_t max_length) {
  auto name = to_lower(setting.text());
  if (name.ends_with('.')) name.pop_back();
  const auto is_label = [](std::string_view label) {
    return !label.empty() && label.size() < 64 &&
           label.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos;
  };
  if (name.size() > max_length || !std::ranges::all_of(split(name, '.'), is_label)) {
    setting.refuse(setting ? "'" + printable(name) + "' is not a domain name" : "it is missing",
                   "Write one like \"canary.example.com\", in ASCII and at most " +
                       std::to_string(max_length) + " characters long.");
  }
  return name;
}

Address zone_address(const Setting& setting) {
  const auto address = Address::parse_ip(setting.text());
  if (!address || address->is_unspecified()) {
    setting.refuse("'" + printable(setting.text()) + "' is not an address that clients can dial",
                   R"(Write one like "192.0.2.10" or "2001:db8::10", with no port.)");
  }
  return *address;
}

void read_records(const Setting& table, Zone& zone) {
  for (const auto& item : table["caa"].items()) {
    zone.caa.push_back(item.text());
    if (zone.caa.back().find_first_of("\"\\\n") != std::string::npos ||
        zone.caa.back().size() > 200) {
      item.refuse("it is not a certificate authority's name",
                  "Write one like \"letsencrypt.org\".");
    }
  }
  for (const auto& item : table["records"].items()) {
    zone.records.push_back(item.text());
    if (const auto problem = static_record_problem(zone.name, zone.records.back())) {
      item.refuse("this record cannot be served: " + *problem,
                  "Write a zone file's line, such as '@ TXT \"text\"' or 'www 300 A 192.0.2.1'.");
    }
  }
}

void read_rebinding(const Setting& setting, Zone& zone) {
  const auto same_family = [&](const Address& other) {
    return other != zone.addresses.front() && other.family() == zone.addresses.front().family();
  };
  if (const auto second = std::ranges::find_if(zone.addresses, same_family);
      second != zone.addresses.end()) {
    zone.rebind_address = *second;
  }
  if (!setting) return;
  zone.rebind_address = zone_address(setting);
  if (!same_family(zone_address(setting))) {
    setting.refuse("it cannot alternate with the zone's first address",
                   "Name another address of the same family.");
  }
}

Zone read_zone(const Setting& table) {
  table.allow(
      {"name", "addresses", "nameservers", "allow_private", "caa", "records", "rebind_address"});
  Zone zone{.name = domain_name(table["name"], max_zone_length),
            .allow_private = table["allow_private"].flag(false)};
  for (const auto& item : table["addresses"].items()) {
    const auto address = zone_address(item);
    if (std::ranges::count(zone.addresses, address) == 0) zone.addresses.push_back(address);
  }
  if (zone.addresses.empty()) {
    table["addresses"].refuse("the zone has no address",
                              "List those at which sandboxes would reach this listener.");
  }
  for (const auto& item : table["nameservers"].items()) {
    zone.nameservers.push_back(domain_name(item, 253));
  }
  if (zone.nameservers.empty()) zone.nameservers.push_back("ns1." + zone.name);
  read_records(table, zone);
  read_rebinding(table["rebind_address"], zone);
  return zone;
}

}  // namespace

std::vector<Zone> read_zones(const Setting& tables) {
  std::vector<Zone> zones;
  for (const auto& table : tables.items()) {
    auto zone = read_zone(table);
    if (std::ranges::count(zones, zone.name, &Zone::name) > 0) {
      table["name"].refuse("the zone " + zone.name + " is there twice", "Join the two tables.");
    }
    zones.push_back(std::move(zone));
  }
  return zones;
}

bool can_vouch(const Zone& zone) {
  return zone.allow_private || std::ranges::all_of(zone.addresses, [&](const Address& address) {
           return is_publicly_reachable(zone.name, address);
         });
}

}  // namespace canary
