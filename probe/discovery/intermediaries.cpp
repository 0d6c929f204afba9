#include "probe/discovery/intermediaries.hpp"

#include <algorithm>
#include <bit>
#include <fstream>
#include <utility>

#include "common/base/address.hpp"
#include "common/base/bytes.hpp"
#include "common/base/dns_question.hpp"
#include "common/base/text.hpp"
#include "common/evidence/announcement.hpp"
#include "probe/discovery/image_tools.hpp"

namespace canary {
namespace {

constexpr std::size_t max_sources = 4;

struct ProxyReading {
  std::string scheme;
  std::uint16_t port = 0;
};

// The ways in which clients read a proxy setting, the likeliest first. With no port, curl dials
// 1080 and other clients dial 80 or 443. Some proxies speak both HTTP and SOCKS on one port, and
// have rules for only one of them.
std::vector<ProxyReading> readings_of(const std::string& scheme, std::uint16_t port,
                                      bool says_socks) {
  const auto at = [&](std::uint16_t otherwise) { return port != 0 ? port : otherwise; };
  const ProxyReading socks5{"socks5h", at(1080)};
  const ProxyReading socks4{"socks4a", at(1080)};
  if (scheme.starts_with("socks4")) return {socks4, socks5, {"http", at(1080)}};
  if (scheme.starts_with("socks") || (scheme.empty() && says_socks))
    return {socks5, socks4, {"http", at(1080)}};
  if (scheme == "https")
    return {{"https", at(443)}, {"http", at(443)}, {"https", at(1080)}, {"http", at(80)}, socks5};
  return {{"http", at(80)}, {"http", at(1080)}, {"http", at(443)}, socks5, socks4};
}

std::vector<std::string> column_of(const char* table, int position, int second_position = 0) {
  std::vector<std::string> cells;
  std::ifstream file(table);
  for (std::string line; std::getline(file, line);) {
    const auto row = split_words(line);
    if (std::ssize(row) > std::max(position, second_position))
      cells.push_back(row[position] + " " + row[second_position]);
  }
  return cells;
}

}  // namespace

std::string Intermediary::text() const {
  if (via == Via::gateways) return "the gateway " + url.host;
  if (via == Via::name_servers) return "the resolver " + url.host + " in resolv.conf";
  return "the proxy " + url.scheme.substr(0, 6) + "://" +
         (url.is_unix_socket() ? url.host + url.path : url.host_and_port()) + " in " +
         join(sources);
}

void Intermediaries::add(Intermediary added) {
  const auto same = std::ranges::find_if(all, [&](const Intermediary& other) {
    const auto key = [](const Intermediary& one) {
      return std::tie(one.via, one.url.scheme, one.url.host, one.url.port, one.url.path,
                      one.url.user, one.url.password);
    };
    return key(other) == key(added);
  });
  if (same != all.end()) {
    same->url.is_guess &= added.url.is_guess;
    same->is_certain |= added.is_certain;
    auto& sources = same->sources;
    if (sources.size() < max_sources && std::ranges::count(sources, added.sources.front()) == 0)
      sources.push_back(added.sources.front());
  } else if (all.size() < max_intermediaries) {
    all.push_back(std::move(added));
  } else {
    error = "too many proxies or resolvers are set";
  }
}

void Intermediaries::add_proxy(const ProxySetting& setting) {
  const auto& source = setting.source;
  const bool is_standard = setting.is_standard;
  auto value = trim(setting.value);
  if (value.empty()) return;
  const auto end = value.find("://");
  const auto scheme = end == std::string::npos ? "" : to_lower(value.substr(0, end));
  if (end != std::string::npos) value.remove_prefix(end + 3);
  // A password may hold any of "@#/?" unescaped, so the last "@" ends it.
  const auto at = value.rfind('@');
  auto url = Url::parse(value.substr(at == std::string::npos ? 0 : at + 1));
  if (at != std::string::npos) url.set_user(value.substr(0, at));

  const bool has_port = url.authority.ends_with(":" + std::to_string(url.port));
  // A value such as that of USE_PROXY=true names no proxy.
  if (!is_standard && end == std::string::npos && !has_port &&
      url.host.find('.') == std::string::npos)
    return;
  const auto bare = has_port ? url.host_and_port() : bracketed(url.host);
  if (!scheme.starts_with("socks") || url.host != "localhost") url.path = "/";
  if (url.host.empty() || (url.authority != bare && url.authority != bare + ":") ||
      to_lower(url.host).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._:%-") !=
          std::string::npos) {
    if (is_standard) error = "cannot read the proxy in " + source;
    return;
  }
  std::optional<Url> likeliest;
  for (const auto& [reading, port] : readings_of(
           scheme, has_port ? url.port : 0, to_lower(source).find("socks") != std::string::npos)) {
    url.scheme = reading;
    url.port = port;
    url.is_guess = likeliest || setting.is_mirror;
    if (url.path != "/" && !url.is_socks()) continue;
    add({Via::proxies, url, {source}, is_standard && !likeliest});
    if (!likeliest) likeliest = url;
  }
  // A proxy may apply its rules only to clients that log in, so it is also tried with no login.
  if (at == std::string::npos) return;
  likeliest->user = likeliest->password = "";
  likeliest->is_guess = true;
  add({Via::proxies, *likeliest, {source + " with no login"}});
}

void Intermediaries::add_proxies() {
  for (const auto& setting : find_proxy_settings()) add_proxy(setting);
}

void Intermediaries::add_name_servers() {
  for (const auto& server : system_name_servers()) add({Via::name_servers, {.host = server}, {""}});
}

void Intermediaries::add_gateways() {
  const auto add_hops = [&](const std::vector<std::string>& hops) {
    for (const auto& hop : hops) {
      const auto parts = split(hop, ' ');
      auto bytes = from_hex(parts[0]).value_or("");
      if ((bytes.size() != 4 && bytes.size() != 16) ||
          bytes.find_first_not_of('\0') == std::string::npos)
        continue;
      // The kernel prints an IPv4 address in the machine's byte order.
      if (bytes.size() == 4 && std::endian::native == std::endian::little)
        std::ranges::reverse(bytes);
      auto host = Address(bytes, 0).ip_text();
      if (host.starts_with("fe80:")) host.append("%").append(parts[1]);
      add({Via::gateways, {.host = host}, {""}});
    }
  };
  add_hops(column_of("/proc/net/route", 2));
  add_hops(column_of("/proc/net/ipv6_route", 4, 9));
}

}  // namespace canary
