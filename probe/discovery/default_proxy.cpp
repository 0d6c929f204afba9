#include "probe/discovery/default_proxy.hpp"

#include <arpa/inet.h>

#include <algorithm>

#include "common/base/environment.hpp"
#include "common/base/text.hpp"
#include "common/evidence/announcement.hpp"

namespace canary {
namespace {

// As a string of '0' and '1'; empty if it is no address.
std::string bits_of(const std::string& address) {
  unsigned char bytes[16];
  const bool v6 = is_ipv6(address);
  std::string bits;
  if (inet_pton(v6 ? AF_INET6 : AF_INET, address.c_str(), bytes) != 1) return bits;
  for (unsigned i = 0; i < (v6 ? 128U : 32U); ++i) {
    bits += ((bytes[i / 8] >> (7 - i % 8)) & 1U) != 0 ? '1' : '0';
  }
  return bits;
}

std::string without_outer_dots(std::string_view name) {
  if (name.starts_with('.')) name.remove_prefix(1);
  if (name.ends_with('.')) name.remove_suffix(1);
  return to_lower(name);
}

std::optional<std::string> either_variable(const char* lower, const char* upper) {
  const auto value = environment_variable(lower);
  return value ? value : environment_variable(upper);
}

// Reads no_proxy as curl does: "*", names with their subdomains, addresses and networks.
bool is_exempt(const std::string& host, std::string_view no_proxy) {
  if (no_proxy == "*") return true;
  std::string list(no_proxy);
  std::ranges::replace(list, ' ', ',');
  const auto own_bits = bits_of(host);
  const auto own_name = "." + without_outer_dots(host);
  return std::ranges::any_of(split(list, ','), [&](std::string_view entry) {
    if (own_bits.empty())
      return !entry.empty() && own_name.ends_with("." + without_outer_dots(entry));
    const auto slash = entry.find('/');
    const auto bits = bits_of(std::string(entry.substr(0, slash)));
    const auto length = static_cast<std::size_t>(
        slash == std::string::npos ? 128 : parse_integer(entry.substr(slash + 1)).value_or(128));
    return bits.size() == own_bits.size() && own_bits.starts_with(bits.substr(0, length));
  });
}

}  // namespace

std::optional<Url> proxy_for_scheme(const std::string& scheme) {
  // curl ignores HTTP_PROXY, because a header of a CGI request can set it.
  auto text = scheme == "https" ? either_variable("https_proxy", "HTTPS_PROXY")
                                : environment_variable("http_proxy");
  if (!text) text = either_variable("all_proxy", "ALL_PROXY");
  if (!text || trim(*text).empty()) return std::nullopt;
  auto proxy = Url::parse(*text);
  const bool has_port = proxy.authority.ends_with(":" + std::to_string(proxy.port));
  if (!has_port && proxy.scheme != "https") proxy.port = 1080;
  return proxy;
}

std::optional<Url> proxy_for(const Url& target) {
  if (is_exempt(target.host, either_variable("no_proxy", "NO_PROXY").value_or("")))
    return std::nullopt;
  return proxy_for_scheme(target.scheme);
}

}  // namespace canary
