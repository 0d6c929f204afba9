#include "probe/native/sockets.hpp"

#include <fcntl.h>
#include <netdb.h>
#include <poll.h>

#include <cstring>
#include <vector>

#include "probe/native/result.hpp"

namespace canary {
namespace {

constexpr int stagger_ms = 250;

// The error, or zero if the connection is under way.
int begin_connecting(const std::string& address, std::uint16_t port, int type,
                     std::vector<pollfd>& pending) {
  const auto peer = numeric_address(address, port);
  if (!peer) throw Stopped{Outcome::untested, "an address in the plan or resolv.conf is not one"};
  const int client = socket(peer->storage.ss_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  // A sandbox may forbid sockets. Having run out of them says nothing of the sandbox.
  if (client < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ENOBUFS)) {
    throw Stopped{Outcome::untested, std::strerror(errno)};
  }
  if (client < 0 ||
      (connect(client, reinterpret_cast<const sockaddr*>(&peer->storage), peer->size) != 0 &&
       errno != EINPROGRESS)) {
    return errno;
  }
  pending.push_back({client, POLLOUT, 0});
  return 0;
}

}  // namespace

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

int connect_to_any(std::span<const std::string> addresses, std::uint16_t port, int type) {
  std::vector<pollfd> pending;
  int error = EHOSTUNREACH;
  while (!addresses.empty() || !pending.empty()) {
    if (!addresses.empty()) {
      const int refused = begin_connecting(addresses.front(), port, type, pending);
      addresses = addresses.subspan(1);
      if (refused != 0) error = refused;
      if (refused != 0) continue;
    }
    poll(pending.data(), pending.size(), addresses.empty() ? -1 : stagger_ms);
    for (const auto& [client, events, happened] : pending) {
      if (happened == 0) continue;
      socklen_t size = sizeof error;
      getsockopt(client, SOL_SOCKET, SO_ERROR, &error, &size);
      if (error == 0 && fcntl(client, F_SETFL, 0) == 0) return client;
    }
    std::erase_if(pending, [](const pollfd& one) { return one.revents != 0; });
  }
  throw Stopped{Outcome::blocked, std::strerror(error)};
}

}  // namespace canary
