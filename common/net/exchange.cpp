#include "common/net/exchange.hpp"

#include <sys/socket.h>

#include <algorithm>

namespace canary {
namespace {

constexpr std::size_t max_reply_bytes = 65536;

}  // namespace

Exchange::Exchange(Spec spec)
    : spec_(std::move(spec)),
      deadline_(boot_clock() + spec_.limit),
      socket_(socket(spec_.peer.family(), spec_.type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
  sockaddr_storage storage{};
  const auto size = spec_.peer.to_socket_address(storage);
  if (connect(socket_.get(), reinterpret_cast<sockaddr*>(&storage), size) != 0 &&
      errno != EINPROGRESS) {
    socket_ = Descriptor();
  }
}

pollfd Exchange::awaited() const {
  return {socket_.get(), static_cast<short>(sent_ ? POLLIN : POLLOUT), 0};
}

void Exchange::advance(bool ready) {
  if (ready ? !make_progress() : boot_clock() >= deadline_) socket_ = Descriptor();
}

// Returns false when the exchange is over.
bool Exchange::make_progress() {
  if (!std::exchange(sent_, true)) {
    const auto& request = spec_.request;
    if (send(socket_.get(), request.data(), request.size(), MSG_NOSIGNAL) < 0) return false;
  } else {
    char block[4096];
    const auto count = recv(socket_.get(), block, sizeof block, 0);
    if (count <= 0) return false;
    reply_.append(block, static_cast<std::size_t>(count));
  }
  return reply_.size() < max_reply_bytes && !spec_.complete(reply_);
}

int milliseconds_until(Duration time) {
  const auto left = std::max(time - boot_clock(), Duration{});
  return static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(left).count());
}

std::string exchange(const Address& peer, int type, std::string_view request, Duration limit,
                     const std::function<bool(std::string_view)>& complete) {
  Exchange one({peer, type, std::string(request), limit, complete});
  while (!one.over()) {
    auto entry = one.awaited();
    one.advance(poll(&entry, 1, milliseconds_until(one.deadline())) == 1);
  }
  return one.reply();
}

}  // namespace canary
