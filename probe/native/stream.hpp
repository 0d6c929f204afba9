#pragma once

#include <memory>
#include <string>

struct bio_st;

namespace canary {

// A connected socket, under any number of layers of TLS. Failures throw Stopped.
class ByteStream {
 public:
  explicit ByteStream(int socket);

  // The peer is not verified: a failed handshake would hide how far the way is open.
  void start_tls(const std::string& server_name);
  void write(std::string_view bytes);
  // Fewer than `count` only if the peer closes first.
  std::string read(std::size_t count);
  // Up to and with the blank line of an HTTP reply, and not a byte more.
  std::string read_head();

 private:
  std::unique_ptr<bio_st, void (*)(bio_st*)> top_;
};

}  // namespace canary
