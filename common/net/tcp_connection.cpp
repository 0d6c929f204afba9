#include "common/net/tcp_connection.hpp"

#include <sys/ioctl.h>
#include <sys/socket.h>

#include <utility>

namespace canary {
namespace {

constexpr std::size_t block_bytes = std::size_t{32} << 10U;
// Closing on unread bytes resets the connection, and the peer would never see our refusal.
constexpr std::size_t max_bytes_after_finish = std::size_t{8} << 20U;

}  // namespace

TcpConnection::TcpConnection(int socket, std::unique_ptr<Conversation> conversation)
    : socket_(socket), conversation_(std::move(conversation)) {}

bool TcpConnection::read_block() {
  char block[block_bytes];
  const auto count = recv(socket_, block, sizeof block, 0);
  if (count <= 0) {
    if (count == 0) peer_closed_ = true;
    if (count < 0 && errno != EAGAIN) broken_ = true;
    return false;
  }
  if (turn_.finished) bytes_after_finish_ += static_cast<std::size_t>(count);
  if (bytes_after_finish_ > max_bytes_after_finish) broken_ = true;
  has_received_ = true;
  paused_ = false;
  receive({block, static_cast<std::size_t>(count)});
  return true;
}

void TcpConnection::read_all() {
  int queued = 0;
  ioctl(socket_, FIONREAD, &queued);
  // Counted first, or a fast sender could keep us here for ever.
  for (auto left = static_cast<long>(queued); left > 0 && read_block();) left -= block_bytes;
}

void TcpConnection::resume() { receive({}); }

void TcpConnection::receive(std::string_view bytes) {
  last_received_ = Clock::now();
  conversation_->receive(bytes, turn_);
  if (std::exchange(turn_.progressed, false)) last_progress_ = last_received_;
  flush();
}

void TcpConnection::flush() {
  if (wants_to_write()) {
    const auto sent = send(socket_, turn_.reply.data(), turn_.reply.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EAGAIN) broken_ = true;
    if (sent > 0) turn_.reply.erase(0, static_cast<std::size_t>(sent));
    if (turn_.reply.empty() && turn_.has_more) {
      conversation_->continue_reply(turn_);
      last_progress_ = Clock::now();
    }
    if (turn_.reply.empty() && turn_.reply.capacity() > 1024) turn_.reply.shrink_to_fit();
  }
  if (turn_.finished && !turn_.shed && !wants_to_write() && !std::exchange(shut_down_, true)) {
    shutdown(socket_, SHUT_WR);
  }
}

void TcpConnection::pause() {
  if (std::exchange(paused_, true)) return;
  conversation_->pause(turn_);
  flush();
}

void TcpConnection::end() {
  read_all();
  conversation_->end(turn_);
  flush();
}

}  // namespace canary
