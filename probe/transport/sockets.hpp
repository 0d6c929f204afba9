#pragma once

#include <poll.h>
#include <sys/socket.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// Plain sockets. Each attempt has a process of its own with one thread, which ends at its timeout.
// So calls here block without limit, and descriptors stay open until the process ends. Failures
// throw AttemptEnded or OutOfResources.
namespace canary {

struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t size = 0;
};

// Ends the attempt: as `blocked` only if the error is a refusal. `peer` is the address that was
// being connected or sent to, if any.
[[noreturn]] void end_with_errno(int error, const std::string& peer = "");

// Like poll(2), but a signal does not interrupt it. False if none was ready in time.
bool await_any(std::span<pollfd> sockets, int limit_ms = -1);

// Nothing if `address` is a name.
std::optional<SocketAddress> numeric_address(const std::string& address, std::uint16_t port);

// Whether the kernel has no route to the address, or nothing listens at that port on loopback. An
// attempt then needs no process. It sends nothing that could leave the sandbox.
bool is_refused_at_once(const std::string& address, std::uint16_t port, bool over_tcp);

// Of a socket whose connection has ended or been made. Zero in the second case.
int connection_error(const pollfd& ready);

// Returns the first TCP socket to connect. As in a browser, each address is tried a quarter of a
// second after the one before.
int connect_to_any(std::span<const std::string> addresses, std::uint16_t port);
// Unlike connect_to_any(), it calls neither note_possible_egress() nor note_connection().
int connect_to_path(const std::string& path, int type = SOCK_STREAM);

// A UDP socket for one peer. A seccomp filter may forbid one sending system call and allow another,
// so each is tried.
class DatagramSocket {
 public:
  // Throws as connect_to_any does.
  DatagramSocket(const std::string& address, std::uint16_t port);

  // If it returns false, errno has the cause.
  bool send(std::string_view bytes);
  [[nodiscard]] int number() const { return number_; }

 private:
  SocketAddress peer_;
  int number_;
};

}  // namespace canary
