#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace canary {

// Sends it again every two seconds, until a reply comes.
std::string exchange_datagram(const std::string& host, std::uint16_t port,
                              const std::string& bytes);

// Our own DNS client. Returns the reply, without the length that it has over TCP.
std::string ask_server(const std::string& server, std::uint16_t port, const std::string& name,
                       const std::string& type, bool over_tcp);

// The C library's look-up; empty if it fails. In a static program it can abort on an nsswitch.conf
// that it does not know, so call it only in a process that may be lost.
std::vector<std::string> ask_libc(const std::string& name);

// The addresses to dial for a name or address. Asks the C library, and if that fails or is slow,
// every name server side by side. Call it only under with_patience.
std::vector<std::string> addresses_of(const std::string& host, bool only_v6 = false);

}  // namespace canary
