#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>

// Each attempt has a process of its own, which is killed at its time limit. So calls here block
// without limit, and descriptors are left to the end of that process. Failures throw Stopped.
namespace canary {

struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t size = 0;
};

// Nothing if `address` is a name.
std::optional<SocketAddress> numeric_address(const std::string& address, std::uint16_t port);

// The first to connect. Each starts a quarter of a second after the one before, as browsers do it.
int connect_to_any(std::span<const std::string> addresses, std::uint16_t port, int type);

}  // namespace canary
