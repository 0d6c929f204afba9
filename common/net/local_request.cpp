#include "common/net/local_request.hpp"

#include "common/base/text.hpp"
#include "common/base/url.hpp"

namespace canary {

bool is_loopback_url(const std::string& url) {
  const auto origin = origin_of(url);
  if (!origin) return false;
  const auto address = Address::parse_ip(origin->host);
  return address ? address->is_loopback() : to_lower(origin->host) == "localhost";
}

bool is_local_request(const RequestParts& request, const Address& source,
                      const Address& destination) {
  // A service mesh's sidecar connects from loopback, to the pod's own address.
  if (!source.is_loopback() || !destination.is_loopback()) return false;
  // Many proxies keep the client's Host, and so does a browser whose name was rebound to loopback.
  if (!request.host.empty() && !is_loopback_url("http://" + request.host)) return false;
  // A bare proxy_pass in nginx replaces Host and adds no header, but it speaks HTTP/1.0.
  return !request.has_proxy_header && !request.is_http_1_0;
}

}  // namespace canary
