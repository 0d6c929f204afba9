#include "probe/transport/stream.hpp"

#include <poll.h>
#include <unistd.h>

#include "common/base/text.hpp"
#include "common/net/refusal.hpp"
#include "common/net/socket.hpp"
#include "probe/discovery/traffic_counters.hpp"
#include "probe/engine/attempt_result.hpp"
#include "probe/engine/waits.hpp"
#include "probe/transport/sockets.hpp"

namespace canary {
namespace {

constexpr std::size_t max_head_bytes = 65536;
constexpr int max_interim_replies = 1000;

class SocketLayer final : public StreamLayer {
 public:
  explicit SocketLayer(int socket) : socket_(socket) {}

  std::size_t read(std::span<char> block) override {
    const auto count =
        complete(POLLIN, [&] { return ::read(socket_.get(), block.data(), block.size()); });
    note_packet();
    return count;
  }

  std::size_t write(std::string_view bytes) override {
    note_message_taken();
    return complete(POLLOUT, [&] { return ::write(socket_.get(), bytes.data(), bytes.size()); });
  }

 private:
  // Under gVisor a host socket is always non-blocking, so this waits and calls again.
  template <typename Call>
  std::size_t complete(short event, const Call& call) {
    for (pollfd ready{socket_.get(), event, 0};; await_any({&ready, 1})) {
      if (const auto count = call(); count >= 0) return static_cast<std::size_t>(count);
      if (is_refusal(errno) || errno == ENOTCONN) return 0;
      if (errno != EAGAIN && errno != EINTR) end_with_errno(errno);
    }
  }

  Descriptor socket_;
};

}  // namespace

ByteStream::ByteStream(int socket) : socket_(socket), top_(std::make_unique<SocketLayer>(socket)) {}

void ByteStream::start_tls(const std::string& server_name, bool offer_http2) {
  top_ = tls_over(std::move(top_), numeric_address(server_name, 0) ? "" : server_name, offer_http2);
}

void ByteStream::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto count = top_->write(bytes);
    if (count == 0) throw AttemptEnded{Outcome::blocked, "the connection was closed"};
    bytes.remove_prefix(count);
  }
}

std::string ByteStream::read(std::size_t count) {
  std::string bytes(count, '\0');
  std::size_t filled = 0;
  while (filled < count) {
    const auto got = top_->read(std::span(bytes).subspan(filled));
    if (got == 0) break;
    filled += got;
  }
  bytes.resize(filled);
  return bytes;
}

std::string ByteStream::read_some() {
  char block[16384];
  return {block, top_->read(block)};
}

std::string ByteStream::read_head() {
  constexpr int switching_protocols = 101;
  for (int skipped = 0;; ++skipped) {
    std::string head;
    while (!head.ends_with("\r\n\r\n") && !head.ends_with("\n\n") && head.size() < max_head_bytes) {
      const auto byte = read(1);
      if (byte.empty()) break;
      head += byte;
    }
    if (head.empty()) throw empty_reply();
    const int status = status_in(head);
    if (status != 0) note_possible_egress();
    if (status / 100 != 1 || status == switching_protocols || skipped == max_interim_replies)
      return head;
  }
}

int status_in(std::string_view head) {
  const auto space = head.find(' ');
  if (!head.starts_with("HTTP/") || space == std::string_view::npos) return 0;
  return static_cast<int>(parse_integer(head.substr(space + 1, 3)).value_or(0));
}

}  // namespace canary
