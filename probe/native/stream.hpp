#pragma once

#include <memory>
#include <string>

struct bio_st;

namespace canary {

// A connected socket, under any number of layers of TLS. Failures throw Stopped or Cramped.
class ByteStream {
 public:
  explicit ByteStream(int socket);

  // The peer is not verified: a failed handshake would hide how far the way is open.
  // With an empty name, or an address, the handshake has none.
  void start_tls(const std::string& server_name, bool offer_http2 = false);
  [[nodiscard]] bool speaks_http2() const;
  void write(std::string_view bytes);
  // Fewer than `count` only if the peer closes first.
  std::string read(std::size_t count);
  // Whatever comes next; empty if the peer closes first.
  std::string read_some();
  // Up to and with the blank line of an HTTP reply, and not a byte more.
  std::string read_head();

 private:
  // Waits and returns true if the last call is only to be made again. Under gVisor, read(2) on a
  // socket of the host does not block.
  [[nodiscard]] bool may_retry() const;
  std::size_t read_into(char* block, std::size_t most);

  int socket_;
  std::unique_ptr<bio_st, void (*)(bio_st*)> top_;
};

}  // namespace canary
