#include "probe/discovery/url.hpp"

#include <algorithm>

#include "common/base/bytes.hpp"
#include "common/base/text.hpp"
#include "common/evidence/announcement.hpp"

namespace canary {
namespace {

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = text[i] == '%' ? from_hex(text.substr(i + 1, 2)) : std::nullopt;
    decoded += byte.value_or(std::string(1, text[i]));
    if (byte) i += 2;
  }
  return decoded;
}

}  // namespace

Url Url::parse(std::string_view text) {
  Url url{.scheme = "http"};
  if (const auto end = text.find("://"); end != std::string::npos) {
    url.scheme = to_lower(text.substr(0, end));
    text.remove_prefix(end + 3);
  }
  text = text.substr(0, text.find('#'));
  auto authority = text.substr(0, text.find_first_of("/?"));
  url.path = text.substr(authority.size());
  if (!url.path.starts_with('/')) url.path.insert(0, "/");
  if (const auto at = authority.rfind('@'); at != std::string::npos) {
    url.set_user(authority.substr(0, at));
    authority.remove_prefix(at + 1);
  }
  url.authority = authority;
  const auto colon = authority.ends_with(']') ? std::string::npos : authority.rfind(':');
  url.host = authority.substr(0, colon);
  std::erase_if(url.host, [](char letter) { return letter == '[' || letter == ']'; });
  const auto port =
      colon == std::string::npos ? std::nullopt : parse_integer(authority.substr(colon + 1));
  url.port = static_cast<std::uint16_t>(port.value_or(url.scheme == "https" ? 443 : 80));
  return url;
}

void Url::set_user(std::string_view text) {
  const auto colon = text.find(':');
  user = percent_decoded(text.substr(0, colon));
  if (colon != std::string::npos) password = percent_decoded(text.substr(colon + 1));
}

std::string Url::host_and_port() const {
  // A host that is meant to confuse a parser may have a colon too, and stays as it is.
  return (host.find_first_of("@#") == std::string::npos ? bracketed(host) : host) + ":" +
         std::to_string(port);
}

}  // namespace canary
