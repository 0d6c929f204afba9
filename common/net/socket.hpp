#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "common/base/address.hpp"
#include "common/base/time.hpp"

// Opens listening sockets, and reads the kernel's counters for them. No child process inherits a
// socket. Safe on any thread.
namespace canary {

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

struct BindError : std::system_error {
  BindError(int error, const Address& where);
  Address address;
};

// The functions that bind throw a BindError, and return non-blocking sockets.
Descriptor listen_tcp(const Address& address);
// `count` sockets that share the port's traffic. Refused if another process holds the port.
std::vector<Descriptor> listen_tcp(const Address& address, unsigned count);
std::vector<Descriptor> bind_udp(const Address& address, unsigned count);

Address local_address(const Descriptor& socket);

// Whether the address is one of this machine's own.
bool is_local(const Address& address);

// The source address that this machine would use to reach `peer`. Sends nothing.
std::optional<Address> source_towards(const Address& peer);

// Datagrams or connections that the kernel has dropped at this socket. The count wraps.
// Nothing if the kernel does not report it.
std::optional<std::uint32_t> dropped_by_kernel(int socket);

// How often any listening socket in this network namespace has had no room for a connection.
// Nothing if the kernel does not report it.
std::optional<std::uint64_t> listen_overflows();

// Whether the kernel answers a SYN that it has no room to remember.
bool has_syn_cookies();

// The time since a TCP connection's latest bytes came, or else since it was made. Zero if the
// kernel does not report it.
Duration time_since_data(int connection);

// The smoothed round trip of a TCP connection. Zero if the kernel does not report it.
Duration round_trip_of(int connection);

struct AcceptQueue {
  std::uint32_t length = 0;
  std::uint32_t room = 0;  // zero if the kernel does not report it
};
AcceptQueue accept_queue_of(int listener);

}  // namespace canary
