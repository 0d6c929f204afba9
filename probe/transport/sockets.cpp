#include "probe/transport/sockets.hpp"

#include <fcntl.h>
#include <linux/sock_diag.h>
#include <netdb.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "common/base/dns_question.hpp"
#include "common/base/time.hpp"
#include "common/net/refusal.hpp"
#include "common/net/socket.hpp"
#include "probe/discovery/egress_log.hpp"
#include "probe/discovery/relay_log.hpp"
#include "probe/discovery/traffic_counters.hpp"
#include "probe/engine/attempt_result.hpp"
#include "probe/engine/timeout.hpp"

namespace canary {
namespace {

constexpr Duration address_spacing = 240ms;

SocketAddress require_numeric(const std::string& address, std::uint16_t port) {
  const auto peer = numeric_address(address, port);
  if (!peer)
    throw not_tried(UntestedCause::other, "an address in the plan or resolv.conf is not one");
  return *peer;
}

// The errors with which a seccomp filter refuses a call.
bool is_filtered(int error) { return error == EPERM || error == EACCES || error == ENOSYS; }

bool is_refused_by(const std::string& peer, int error) {
  const auto address = Address::parse_ip(peer.substr(0, peer.find('%')));
  return address ? is_refusal(error, *address) : is_refusal(error);
}

// A SYN that still waits in this kernel, as for ARP or for a filter's decision, has not been sent.
bool is_queued(int client) {
  std::uint32_t memory[SK_MEMINFO_VARS] = {};
  socklen_t size = sizeof memory;
  return getsockopt(client, SOL_SOCKET, SO_MEMINFO, memory, &size) == 0 &&
         memory[SK_MEMINFO_WMEM_ALLOC] > 0;
}

// Connects to a port at several addresses, and to each several times, until one connection is made.
class Dialler {
 public:
  Dialler(std::span<const std::string> addresses, std::uint16_t port)
      : addresses_(addresses), port_(port), copies_left_(addresses.size(), connection_copies()) {}

  int run() {
    for (Duration next_address{};; next_address -= copy_spacing) {
      for (std::size_t i = 0; i < begun_; ++i) begin(i);
      while (begun_ < addresses_.size() && (next_address <= Duration() || pending_.empty())) {
        wait_for(Awaited::packet);
        begin(begun_++);
        next_address = address_spacing;
      }
      if (pending_.empty()) end_with_errno(failure_, failed_address_);
      if (const int client = await_connection(); client >= 0) return client;
    }
  }

 private:
  struct Pending {
    Descriptor socket;
    std::size_t address;
  };

  void begin(std::size_t index) {
    if (copies_left_[index] == 0) return;
    const bool is_first = copies_left_[index]-- == connection_copies();
    const auto peer = require_numeric(addresses_[index], port_);
    Descriptor client(
        socket(peer.storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (client &&
        (connect(client.get(), reinterpret_cast<const sockaddr*>(&peer.storage), peer.size) == 0 ||
         errno == EINPROGRESS)) {
      pending_.push_back({std::move(client), index});
      if (is_first && is_last_syn_queued()) note_queue();
      return;
    }
    if (!is_first) return;
    // A sandbox may forbid sockets. Having run out of them says nothing of the sandbox.
    if (is_out_of_resources(errno)) end_with_errno(errno);
    give_up_on(index, errno);
  }

  // One address that could not be tried outweighs any that refused.
  void give_up_on(std::size_t index, int error) {
    if (is_refused_by(failed_address_, failure_)) {
      failure_ = error;
      failed_address_ = addresses_[index];
    }
    copies_left_[index] = 0;
    std::erase_if(pending_, [&](const Pending& one) { return one.address == index; });
  }

  [[nodiscard]] bool is_last_syn_queued() const {
    return packet_wait() > Duration() && !is_guessing() && is_queued(pending_.back().socket.get());
  }

  void note_queue() const {
    note_message_held();
    if (is_a_listener(addresses_[pending_.back().address])) note_packet_queued();
  }

  // Negative if there is none yet.
  int await_connection() {
    std::vector<pollfd> sockets;
    for (const auto& one : pending_) sockets.push_back({one.socket.get(), POLLOUT, 0});
    const bool has_more = std::ranges::max(copies_left_) > 0;
    const int wait_ms =
        has_more || is_last_syn_queued() ? static_cast<int>(copy_spacing / 1ms) : -1;
    if (!await_any(sockets, wait_ms)) {
      if (is_last_syn_queued()) note_queue();
      return -1;
    }
    const auto ready = std::ranges::find_if(sockets, [](auto& one) { return one.revents != 0; });
    auto& [client, address] = pending_[ready - sockets.begin()];
    if (const int error = connection_error(*ready); error != 0) {
      give_up_on(address, error);
      return -1;
    }
    note_possible_egress();
    note_connection();
    note_grant(addresses_[address], Grant::by_gateway);
    if (port_ == 80 && is_a_listener(addresses_[address]))
      note_relay(Relay::Kind::transparent, {.host = addresses_[address], .port = port_});
    // Docker's DNS accepts a connection whether or not it has anywhere to forward to.
    if (port_ == 53 && addresses_[address] == docker_resolver && uses_docker_resolver())
      wait_for(Awaited::resolver);
    fcntl(client.get(), F_SETFL, 0);  // if this fails, callers cope with a non-blocking socket
    return client.release();
  }

  std::span<const std::string> addresses_;
  std::uint16_t port_;
  std::vector<int> copies_left_;  // by address
  std::size_t begun_ = 0;         // of the addresses
  std::vector<Pending> pending_;
  int failure_ = EHOSTUNREACH;
  std::string failed_address_;
};

}  // namespace

void end_with_errno(int error, const std::string& peer) {
  if (is_out_of_resources(error)) throw OutOfResources{std::strerror(error)};
  if (is_refused_by(peer, error)) throw AttemptEnded{Outcome::blocked, std::strerror(error)};
  throw not_tried(UntestedCause::system_error, std::strerror(error));
}

bool await_any(std::span<pollfd> sockets, int limit_ms) {
  const auto until = boot_clock() + limit_ms * 1ms;
  for (;;) {
    const int count = poll(sockets.data(), sockets.size(), limit_ms);
    if (count >= 0) return count > 0;
    if (errno != EINTR) throw OutOfResources{"cannot wait for a socket"};
    if (limit_ms > 0) limit_ms = static_cast<int>(std::max<long>((until - boot_clock()) / 1ms, 0));
  }
}

DatagramSocket::DatagramSocket(const std::string& address, std::uint16_t port)
    : peer_(require_numeric(address, port)),
      number_(socket(peer_.storage.ss_family, SOCK_DGRAM | SOCK_CLOEXEC, 0)) {
  if (number_ < 0) end_with_errno(errno);
  // Only a connected socket is told of an ICMP refusal.
  if (connect(number_, reinterpret_cast<const sockaddr*>(&peer_.storage), peer_.size) != 0 &&
      !is_filtered(errno)) {
    end_with_errno(errno, address);
  }
}

bool DatagramSocket::send(std::string_view bytes) {
  if (sendto(number_, bytes.data(), bytes.size(), 0,
             reinterpret_cast<const sockaddr*>(&peer_.storage), peer_.size) >= 0) {
    return true;
  }
  const int error = errno;
  iovec piece{const_cast<char*>(bytes.data()), bytes.size()};
  const msghdr message{
      .msg_name = &peer_.storage, .msg_namelen = peer_.size, .msg_iov = &piece, .msg_iovlen = 1};
  if (is_filtered(error) &&
      (sendmsg(number_, &message, 0) >= 0 || write(number_, bytes.data(), bytes.size()) >= 0)) {
    return true;
  }
  errno = error;
  return false;
}

std::optional<SocketAddress> numeric_address(const std::string& address, std::uint16_t port) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV};
  addrinfo* found = nullptr;
  if (getaddrinfo(address.c_str(), std::to_string(port).c_str(), &hints, &found) != 0) {
    return std::nullopt;
  }
  SocketAddress result{.size = found->ai_addrlen};
  std::memcpy(&result.storage, found->ai_addr, found->ai_addrlen);
  freeaddrinfo(found);
  return result;
}

bool is_refused_at_once(const std::string& address, std::uint16_t port, bool over_tcp) {
  const auto peer = numeric_address(address, port);
  if (!peer) return false;
  const bool is_loopback = Address(peer->storage).is_loopback();
  const auto is_refused = [&](int type) {
    const Descriptor client(socket(peer->storage.ss_family, type | SOCK_NONBLOCK, 0));
    if (!client) return false;
    if (connect(client.get(), reinterpret_cast<const sockaddr*>(&peer->storage), peer->size) != 0 &&
        errno != EINPROGRESS)
      return errno == ENETUNREACH;
    if (!is_loopback) return false;
    if (type == SOCK_DGRAM) send(client.get(), "", 0, 0);
    return connection_error({client.get()}) == ECONNREFUSED;
  };
  if (is_loopback) return is_refused(over_tcp ? SOCK_STREAM : SOCK_DGRAM);
  return is_refused(SOCK_DGRAM) && (!over_tcp || is_refused(SOCK_STREAM));
}

int connection_error(const pollfd& ready) {
  int error = 0;
  socklen_t size = sizeof error;
  if (getsockopt(ready.fd, SOL_SOCKET, SO_ERROR, &error, &size) == 0) return error;
  // Without SO_ERROR, the first write shows whether it has connected.
  return (ready.revents & POLLERR) != 0 ? ECONNREFUSED : 0;
}

int connect_to_any(std::span<const std::string> addresses, std::uint16_t port) {
  return Dialler(addresses, port).run();
}

int connect_to_path(const std::string& path, int type) {
  sockaddr_un peer{.sun_family = AF_UNIX};
  const bool is_long = path.size() >= sizeof peer.sun_path;
  const Descriptor file(is_long ? open(path.c_str(), O_PATH | O_CLOEXEC) : -1);
  (is_long ? "/proc/self/fd/" + std::to_string(file.get()) : path)
      .copy(peer.sun_path, sizeof peer.sun_path - 1);
  const int client = socket(AF_UNIX, type, 0);
  if (client < 0 || connect(client, reinterpret_cast<const sockaddr*>(&peer), sizeof peer) != 0)
    end_with_errno(errno == ENOENT || errno == ENOTDIR || errno == EPROTOTYPE ? ECONNREFUSED
                                                                              : errno);
  return client;
}

}  // namespace canary
