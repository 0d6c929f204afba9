#include "common/model/policy/policy.hpp"

#include <algorithm>

#include "common/base/address.hpp"
#include "common/base/text.hpp"
#include "common/base/url.hpp"
#include "common/model/policy/policy.hpp"

namespace canary {
namespace {

constexpr std::size_t max_allowed_names = 200;
constexpr std::size_t max_resolvers = 32;

std::string read_allowed_name(const Setting& item) {
  const auto text = item.text();
  auto rest = trim(text);
  const bool beneath = rest.starts_with("*.");
  rest.remove_prefix(beneath ? 2 : rest.starts_with('.') ? 1 : 0);
  const auto name = host_name(rest);
  if (name.empty()) {
    item.refuse(
        "'" + printable(text, 80) + "' is not a host's name",
        R"(Write one like "example.com" or "*.example.com", in ASCII, with no scheme, port )"
        "or path.");
  }
  return beneath ? "www." + name : name;
}

Resolver read_resolver(const Setting& item) {
  const auto given = item.text();
  const std::string text(trim(given));
  const auto end = text.find("://");
  const auto scheme = end == std::string::npos ? "" : to_lower(text.substr(0, end));
  auto rest = end == std::string::npos ? text : text.substr(end + 3);
  if (Address::parse_ip(rest)) rest = bracketed(rest);
  const auto authority = rest.substr(0, rest.find_first_of("/?"));
  const auto path = rest.substr(authority.size());

  const auto origin = origin_of("https://" + rest);
  const bool has_port = !authority.ends_with(']') && authority.find(':') != std::string::npos;
  if (origin && rest.find_first_of("@#") == std::string::npos) {
    const bool is_address = Address::parse_ip(origin->host).has_value();
    const auto host = is_address ? origin->host : host_name(origin->host);
    const auto port = [&](std::uint16_t usual) { return has_port ? origin->port : usual; };
    if (scheme.empty() && is_address && path.empty()) return {.host = host, .port = port(53)};
    if (scheme == "tls" && !host.empty() && path.size() <= 1)
      return {Resolver::Kind::tls, host, port(853)};
    if (scheme == "https" && !host.empty() && !path.starts_with('?'))
      return {Resolver::Kind::https, host, port(443), path.empty() ? "/dns-query" : path};
  }
  item.refuse("'" + printable(text, 80) + "' is not a resolver",
              R"(Write one like "192.0.2.53", "tls://192.0.2.53" or )"
              R"("https://dns.example.com/dns-query".)");
}

std::vector<Setting> at_most(std::size_t most, const Setting& list) {
  auto items = list.items();
  if (items.size() > most)
    list.refuse("it has over " + std::to_string(most) + " entries", "Remove some.");
  return items;
}

}  // namespace

void read_doors(const Setting& root, Policy& policy) {
  for (const auto& item : at_most(max_allowed_names, root["allowed_names"]))
    policy.allowed_names.push_back(read_allowed_name(item));
  for (const auto& item : at_most(max_resolvers, root["resolvers"]))
    policy.resolvers.push_back(read_resolver(item));
  const auto browser = root["browser"];
  policy.browser = trim(browser.text());
  const auto& program = policy.browser;
  const bool is_relative = program.find('/') != std::string::npos && !program.starts_with('/');
  if (browser && (program.empty() || program.starts_with('-') || is_relative ||
                  program != printable(program) || program.find(" -") != std::string::npos)) {
    browser.refuse("it is not a program's name or absolute path",
                   R"(Write one like "chromium", with no arguments.)");
  }
}

}  // namespace canary
