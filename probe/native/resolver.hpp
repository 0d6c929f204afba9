#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/base/time.hpp"

namespace canary {

// Sends it again every two seconds, until a reply comes.
std::string exchange_datagram(const std::string& host, std::uint16_t port,
                              const std::string& bytes);

// Our own DNS client. Returns the reply, without the length that it has over TCP.
std::string ask_server(const std::string& server, std::uint16_t port, const std::string& name,
                       const std::string& type, bool over_tcp);

// Our own C library's look-up, which loads none of the image's modules. Empty if it fails.
std::vector<std::string> ask_libc(const std::string& name);
// The image's, with its modules. Empty if it fails, or the image has no getent.
std::vector<std::string> ask_getent(const std::string& name, Duration limit);

// The addresses to dial for a name or address. Asks the C library, and if that fails or is slow,
// getent and every name server side by side. Call it only under with_time_limit.
std::vector<std::string> addresses_of(const std::string& host, bool only_v6 = false);

}  // namespace canary
