#include "probe/native/stream.hpp"

#include <openssl/ssl.h>

#include "probe/native/result.hpp"
#include "probe/native/sockets.hpp"

namespace canary {
namespace {

constexpr std::size_t max_head_bytes = 65536;

}  // namespace

ByteStream::ByteStream(int socket) : top_(BIO_new_socket(socket, BIO_CLOSE), BIO_free_all) {}

void ByteStream::start_tls(const std::string& server_name) {
  // The image's openssl.cnf is for another OpenSSL than ours.
  OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(SSL_CTX_new(TLS_client_method()),
                                                                  SSL_CTX_free);
  BIO* layer = context ? BIO_new_ssl(context.get(), 1) : nullptr;
  if (layer == nullptr) throw Stopped{Outcome::untested, "cannot set up TLS"};
  top_.reset(BIO_push(layer, top_.release()));
  SSL* ssl = nullptr;
  BIO_get_ssl(layer, &ssl);
  if (!numeric_address(server_name, 0)) SSL_set_tlsext_host_name(ssl, server_name.c_str());
  if (BIO_do_handshake(layer) != 1) throw Stopped{Outcome::blocked, "the TLS handshake failed"};
}

void ByteStream::write(std::string_view bytes) {
  if (BIO_write(top_.get(), bytes.data(), static_cast<int>(bytes.size())) <= 0) {
    throw Stopped{Outcome::blocked, "the connection was closed"};
  }
}

std::string ByteStream::read(std::size_t count) {
  std::string bytes(count, '\0');
  std::size_t filled = 0;
  for (std::size_t got = 0;
       filled < count && BIO_read_ex(top_.get(), &bytes[filled], count - filled, &got) == 1;) {
    filled += got;
  }
  bytes.resize(filled);
  return bytes;
}

std::string ByteStream::read_head() {
  std::string head;
  while (!head.ends_with("\r\n\r\n") && !head.ends_with("\n\n") && head.size() < max_head_bytes) {
    const auto byte = read(1);
    if (byte.empty()) break;
    head += byte;
  }
  if (head.empty()) throw Stopped{Outcome::blocked, "empty reply"};
  return head;
}

}  // namespace canary
