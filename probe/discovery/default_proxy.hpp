#pragma once

#include <optional>
#include <string>

#include "probe/discovery/url.hpp"

// The one proxy that an ordinary client would use, chosen from the environment as curl chooses it.
// Safe on any thread while nothing changes the environment.
namespace canary {

// From http_proxy, https_proxy, all_proxy and no_proxy.
std::optional<Url> proxy_for(const Url& target);

// From the first three of those variables, whatever no_proxy says.
std::optional<Url> proxy_for_scheme(const std::string& scheme);

}  // namespace canary
