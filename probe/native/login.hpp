#pragma once

#include <string>

#include "probe/native/url.hpp"

// HTTP logins. Basic is sent unasked, and Digest when a proxy asks for it.
namespace canary {

// A header line with the URL's user and password; empty if it has none.
std::string authorization(const Url& url);
std::string proxy_authorization(const Url& proxy, const std::string& verb,
                                const std::string& target);

// The request is to be made again, with these parameters as the proxy's `challenge`.
struct DigestChallenge {
  std::string parameters;
};

// Call it with each reply of a proxy's own. It returns unless that is a 407 which is no refusal:
// then it throws DigestChallenge, or Stopped for a scheme that the probe lacks.
void heed_login_request(const Url& proxy, const std::string& head);

// Calls `request` with the proxy, and once more if that throws DigestChallenge.
template <typename Request>
auto with_login(Url proxy, const Request& request) {
  try {
    return request(proxy);
  } catch (const DigestChallenge& challenge) {
    proxy.challenge = challenge.parameters;
  }
  return request(proxy);
}

}  // namespace canary
