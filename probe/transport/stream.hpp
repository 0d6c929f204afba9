#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

// A blocking byte stream over a connected socket, under any number of layers of TLS. Failures throw
// AttemptEnded or OutOfResources. For an attempt's process, which has one thread.
namespace canary {

// A socket, or TLS over another layer. Each call blocks, and returns zero once the peer has closed.
class StreamLayer {
 public:
  virtual ~StreamLayer() = default;
  virtual std::size_t read(std::span<char> block) = 0;
  virtual std::size_t write(std::string_view bytes) = 0;
  [[nodiscard]] virtual bool speaks_http2() const { return false; }
};

// Makes a TLS handshake over `below`; tls.cpp has it. The peer is not verified, because a failed
// verification would hide that the connection got through. An empty name sends no SNI.
std::unique_ptr<StreamLayer> tls_over(std::unique_ptr<StreamLayer> below,
                                      const std::string& server_name, bool offer_http2);

class ByteStream {
 public:
  explicit ByteStream(int socket);

  [[nodiscard]] int socket() const { return socket_; }
  // An empty name, or an address, sends no SNI.
  void start_tls(const std::string& server_name, bool offer_http2 = false);
  [[nodiscard]] bool speaks_http2() const { return top_->speaks_http2(); }
  void write(std::string_view bytes);
  // Fewer than `count` only if the peer closes first.
  std::string read(std::size_t count);
  // Whatever comes next; empty if the peer closes first.
  std::string read_some();
  // The head of an HTTP reply, with its blank line and nothing after it. Skips 1xx replies.
  std::string read_head();

 private:
  int socket_;  // the lowest layer owns it
  std::unique_ptr<StreamLayer> top_;
};

// Zero if `head` is not an HTTP reply's.
int status_in(std::string_view head);

constexpr bool is_server_error(int status) { return status / 100 == 5; }

}  // namespace canary
