#pragma once

#include <memory>
#include <span>
#include <string>

namespace canary {

// A socket, or TLS over another layer. Each call blocks, and returns zero once the peer has closed.
class StreamLayer {
 public:
  virtual ~StreamLayer() = default;
  virtual std::size_t read(std::span<char> block) = 0;
  virtual std::size_t write(std::string_view bytes) = 0;
  [[nodiscard]] virtual bool speaks_http2() const { return false; }
};

// A connected socket, under any number of layers of TLS. Failures throw Stopped or Shortage.
class ByteStream {
 public:
  explicit ByteStream(int socket);

  // With an empty name, or an address, the handshake has none.
  void start_tls(const std::string& server_name, bool offer_http2 = false);
  [[nodiscard]] bool speaks_http2() const { return top_->speaks_http2(); }
  void write(std::string_view bytes);
  // Fewer than `count` only if the peer closes first.
  std::string read(std::size_t count);
  // Whatever comes next; empty if the peer closes first.
  std::string read_some();
  // Up to and with the blank line of an HTTP reply, and not a byte more. It skips interim replies.
  std::string read_head();

 private:
  std::unique_ptr<StreamLayer> top_;
};

// Zero if `head` is not an HTTP reply's.
int status_in(std::string_view head);

}  // namespace canary
