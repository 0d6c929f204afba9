#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "common/net/conversation.hpp"

// One connection of a TcpServer. It moves bytes between a non-blocking socket, which it does not
// own, and a conversation. It never blocks, and only the server's thread may call it.
namespace canary {

class TcpConnection {
 public:
  using Clock = std::chrono::steady_clock;

  TcpConnection(int socket, std::unique_ptr<Conversation> conversation);

  // Passes one block to the conversation. False if there was nothing to read.
  bool read_block();
  // Passes on all that the kernel holds at this moment.
  void read_all();
  // Sends as much of the replies as the socket takes.
  void flush();
  void resume();
  // Does nothing unless bytes have come since the last pause.
  void pause();
  void end();

  [[nodiscard]] bool wants_to_write() const { return !turn_.reply.empty(); }
  [[nodiscard]] bool waiting() const { return turn_.waiting; }
  [[nodiscard]] bool is_held() const { return turn_.is_held && last_received_ == last_progress_; }
  // The connection can be closed.
  [[nodiscard]] bool over() const {
    return broken_ || ((peer_closed_ || turn_.hang_up) && !wants_to_write() && !waiting());
  }
  [[nodiscard]] bool is_inside_tls() const { return turn_.inside_tls; }
  [[nodiscard]] bool was_shed() const { return turn_.shed; }
  [[nodiscard]] bool has_received() const { return has_received_; }
  [[nodiscard]] bool peer_closed() const { return peer_closed_; }
  [[nodiscard]] std::size_t held_bytes() const {
    return conversation_->held_bytes() + (wants_to_write() ? turn_.reply.capacity() : 0);
  }
  [[nodiscard]] Clock::time_point last_received() const { return last_received_; }
  [[nodiscard]] Clock::time_point last_progress() const { return last_progress_; }

 private:
  void receive(std::string_view bytes);

  int socket_;
  std::unique_ptr<Conversation> conversation_;
  Turn turn_;
  Clock::time_point last_received_ = Clock::now();
  Clock::time_point last_progress_ = last_received_;
  std::size_t bytes_after_finish_ = 0;
  bool has_received_ = false;
  bool paused_ = false;
  bool shut_down_ = false;
  bool peer_closed_ = false;
  bool broken_ = false;
};

}  // namespace canary
