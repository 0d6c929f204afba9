#include "common/base/url.hpp"

#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "common/base/address.hpp"
#include "common/base/text.hpp"

namespace canary {
namespace {

// Boost.URL 1.81 ends the host of "10.0.0.1.example.com" after the address, and takes the rest for
// a path. With its first digit percent-encoded, the host is read as a name.
std::string with_unambiguous_host(std::string url) {
  const auto parsed = boost::urls::parse_uri(url);
  if (parsed && parsed->host_type() == boost::urls::host_type::ipv4 &&
      !parsed->encoded_path().empty() && !parsed->is_path_absolute()) {
    url.insert(static_cast<std::size_t>(parsed->encoded_host().data() - url.data()), "%3");
  }
  return url;
}

}  // namespace

std::string url_escape(std::string_view text) {
  return boost::urls::encode(text, boost::urls::unreserved_chars);
}

bool is_http_url(const std::string& url) { return origin_of(url).has_value(); }

std::optional<Origin> origin_of(const std::string& url) {
  const auto text = with_unambiguous_host(url);
  const auto parsed = boost::urls::parse_uri(text);
  if (!parsed || parsed->encoded_host().empty()) return std::nullopt;
  const bool secure = parsed->scheme_id() == boost::urls::scheme::https;
  if (!secure && parsed->scheme_id() != boost::urls::scheme::http) return std::nullopt;
  const std::uint16_t standard = secure ? 443 : 80;
  const auto port = parsed->has_port() ? parsed->port_number() : standard;
  if (port == 0) return std::nullopt;
  // A host may spell any byte as %NN, even a NUL, which PostgreSQL could not read back.
  return Origin{printable(parsed->host_address(), url.size()), port};
}

bool is_plaintext_off_loopback(const std::string& url) {
  const auto text = with_unambiguous_host(url);
  const auto parsed = boost::urls::parse_uri(text);
  if (!parsed || parsed->scheme_id() != boost::urls::scheme::http) return false;
  const auto host = parsed->host_address();
  const auto address = Address::parse_ip(host);
  return host != "localhost" && !(address && address->is_loopback());
}

}  // namespace canary
