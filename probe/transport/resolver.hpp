#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/base/time.hpp"

// Name resolution, by each means that the sandbox may offer. A look-up that could not be made is
// never reported as a name that does not resolve. For an attempt's process, which has one thread.
namespace canary {

// Our own DNS client. Returns the reply, without the length that it has over TCP.
std::string query_name_server(const std::string& server, std::uint16_t port,
                              const std::string& name, const std::string& type, bool over_tcp);

// The addresses in a reply's A and AAAA records.
std::vector<std::string> addresses_in(std::string_view reply);

// Our own C library's look-up, which loads none of the image's modules. Empty if it fails.
std::vector<std::string> resolve_with_libc(const std::string& name);
// The image's look-up, with its NSS modules. Empty if it fails, or the image has no getent.
std::vector<std::string> resolve_with_getent(const std::string& name, Duration timeout);

// The addresses to dial for a name or address. Asks the C library, and if that fails or is slow,
// getent and every name server in parallel. Call it only under with_timeout().
std::vector<std::string> addresses_of(const std::string& host, bool only_v6 = false);

}  // namespace canary
