#pragma once

#include <cstdint>
#include <string>

// A DNS query over UDP. Silence may be a firewall's, or that of a resolver which is still
// forwarding, so this looks for signs of life while it waits. Call it under with_timeout().
namespace canary {

// Sends the question again and again, until its reply comes.
std::string exchange_datagram(const std::string& server, std::uint16_t port,
                              const std::string& question);

}  // namespace canary
