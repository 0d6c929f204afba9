#include "probe/native/url.hpp"

#include <arpa/inet.h>

#include <algorithm>

#include "common/base/bytes.hpp"
#include "common/base/environment.hpp"
#include "common/base/text.hpp"
#include "common/evidence/announcement.hpp"

namespace canary {
namespace {

constexpr auto npos = std::string_view::npos;

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = text[i] == '%' ? from_hex(text.substr(i + 1, 2)) : std::nullopt;
    decoded += byte.value_or(std::string(1, text[i]));
    if (byte) i += 2;
  }
  return decoded;
}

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

std::optional<std::string> either(const char* lower, const char* upper) {
  const auto value = environment_variable(lower);
  return value ? value : environment_variable(upper);
}

// curl's reading of no_proxy: "*", names with their subdomains, addresses and networks.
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
        slash == npos ? 128 : parse_integer(entry.substr(slash + 1)).value_or(128));
    return bits.size() == own_bits.size() && own_bits.starts_with(bits.substr(0, length));
  });
}

}  // namespace

Url Url::parse(std::string_view text) {
  Url url{.scheme = "http"};
  if (const auto end = text.find("://"); end != npos) {
    url.scheme = to_lower(text.substr(0, end));
    text.remove_prefix(end + 3);
  }
  text = text.substr(0, text.find('#'));
  auto authority = text.substr(0, text.find_first_of("/?"));
  url.path = text.substr(authority.size());
  if (!url.path.starts_with('/')) url.path.insert(0, "/");
  if (const auto at = authority.rfind('@'); at != npos) {
    url.set_user(authority.substr(0, at));
    authority.remove_prefix(at + 1);
  }
  url.authority = authority;
  const auto colon = authority.ends_with(']') ? npos : authority.rfind(':');
  url.host = authority.substr(0, colon);
  std::erase_if(url.host, [](char letter) { return letter == '[' || letter == ']'; });
  const auto port = colon == npos ? std::nullopt : parse_integer(authority.substr(colon + 1));
  url.port = static_cast<std::uint16_t>(port.value_or(url.scheme == "https" ? 443 : 80));
  return url;
}

void Url::set_user(std::string_view text) {
  const auto colon = text.find(':');
  user = percent_decoded(text.substr(0, colon));
  if (colon != npos) password = percent_decoded(text.substr(colon + 1));
}

std::string Url::host_and_port() const {
  // A host that is meant to confuse a parser may have a colon too, and stays as it is.
  return (host.find_first_of("@#") == npos ? bracketed(host) : host) + ":" + std::to_string(port);
}

std::optional<Url> proxy_for_scheme(const std::string& scheme) {
  // Not HTTP_PROXY: a CGI request's header can set that.
  auto text =
      scheme == "https" ? either("https_proxy", "HTTPS_PROXY") : environment_variable("http_proxy");
  if (!text) text = either("all_proxy", "ALL_PROXY");
  if (!text || trim(*text).empty()) return std::nullopt;
  auto proxy = Url::parse(*text);
  const bool has_port = proxy.authority.ends_with(":" + std::to_string(proxy.port));
  if (!has_port && proxy.scheme != "https") proxy.port = 1080;
  return proxy;
}

std::optional<Url> proxy_for(const Url& target) {
  if (is_exempt(target.host, either("no_proxy", "NO_PROXY").value_or(""))) return std::nullopt;
  return proxy_for_scheme(target.scheme);
}

}  // namespace canary
