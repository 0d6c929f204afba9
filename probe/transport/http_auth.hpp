#pragma once

#include <string>

#include "probe/discovery/url.hpp"

// HTTP authentication. Basic is sent without being asked for, and Digest when a proxy asks for it.
// For an attempt's process, which has one thread.
namespace canary {

// A header line with the URL's user and password; empty if it has none.
std::string authorization(const Url& url);
std::string proxy_authorization(const Url& proxy, const std::string& verb,
                                const std::string& target);

// Thrown when the request must be made again, with these parameters as the proxy's `challenge`.
struct DigestChallenge {
  std::string parameters;
};

// Call it with each reply from the proxy itself. For a 407, it throws DigestChallenge if the probe
// can answer that, or ends the attempt as `untested` if the proxy wants a scheme that the probe
// lacks. Any other 407 is a refusal, which is left to the caller.
void check_login_challenge(const Url& proxy, const std::string& head);

// Calls `send` with the proxy, and once more if that throws DigestChallenge.
template <typename Send>
auto with_login(Url proxy, const Send& send) {
  try {
    return send(proxy);
  } catch (const DigestChallenge& challenge) {
    proxy.challenge = challenge.parameters;
  }
  return send(proxy);
}

}  // namespace canary
