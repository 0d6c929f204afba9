#pragma once

#include <poll.h>
#include <sys/socket.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>

// Each attempt has a process of its own, which ends at its time limit. So calls here block
// without limit, and descriptors are left to the end of that process. Failures throw Stopped or
// Shortage.
namespace canary {

struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t size = 0;
};

// Ends the attempt: as `blocked` only if the error is a refusal. `peer` is the address that was
// being connected or sent to, if any.
[[noreturn]] void stop_at_error(int error, const std::string& peer = "");

// As poll(2), but through signals. False if none was ready in time.
bool await_any(std::span<pollfd> sockets, int limit_ms = -1);

// Nothing if `address` is a name.
std::optional<SocketAddress> numeric_address(const std::string& address, std::uint16_t port);

// Whether the kernel refuses a connection of that type for want of a route. Nothing is sent unless
// a datagram would have none either. It spares an attempt its process.
bool has_no_route(const std::string& address, std::uint16_t port, bool over_tcp);

// The first to connect. Each starts a quarter of a second after the one before, as browsers do it.
int connect_to_any(std::span<const std::string> addresses, std::uint16_t port, int type);
int connect_to_path(const std::string& path);

// To one peer. A filter may refuse one system call that sends and leave another, so it tries each.
class DatagramSocket {
 public:
  // Throws as connect_to_any does.
  DatagramSocket(const std::string& address, std::uint16_t port);

  // If not, errno has the cause.
  bool send(std::string_view bytes);
  [[nodiscard]] int number() const { return number_; }

 private:
  SocketAddress peer_;
  int number_;
};

}  // namespace canary
