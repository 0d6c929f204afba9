#include "probe/native/stream.hpp"

#include <openssl/ssl.h>
#include <poll.h>

#include "common/base/bytes.hpp"
#include "probe/native/result.hpp"
#include "probe/native/sockets.hpp"

namespace canary {
namespace {

constexpr std::size_t max_head_bytes = 65536;

}  // namespace

ByteStream::ByteStream(int socket)
    : socket_(socket), top_(BIO_new_socket(socket, BIO_CLOSE), BIO_free_all) {}

bool ByteStream::may_retry() const {
  pollfd ready{socket_, static_cast<short>(BIO_should_write(top_.get()) ? POLLOUT : POLLIN), 0};
  if (BIO_should_retry(top_.get())) return await_any({&ready, 1});
  if (errno == ENOMEM || errno == ENOBUFS) stop_at_error(errno);
  return false;
}

std::size_t ByteStream::read_into(char* block, std::size_t most) {
  std::size_t got = 0;
  while (BIO_read_ex(top_.get(), block, most, &got) != 1) {
    if (!may_retry()) return 0;
  }
  return got;
}

void ByteStream::start_tls(const std::string& server_name, bool offer_http2) {
  // The image's openssl.cnf is for another OpenSSL than ours.
  OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(SSL_CTX_new(TLS_client_method()),
                                                                  SSL_CTX_free);
  BIO* layer = context ? BIO_new_ssl(context.get(), 1) : nullptr;
  if (layer == nullptr) throw Cramped{"cannot set up TLS"};
  top_.reset(BIO_push(layer, top_.release()));
  SSL* ssl = nullptr;
  BIO_get_ssl(layer, &ssl);
  if (!server_name.empty() && !numeric_address(server_name, 0))
    SSL_set_tlsext_host_name(ssl, server_name.c_str());
  constexpr std::string_view protocols = "\2h2\10http/1.1";
  if (offer_http2) SSL_set_alpn_protos(ssl, unsigned_data(protocols), protocols.size());
  const auto written = BIO_number_written(BIO_next(layer));
  while (BIO_do_handshake(layer) != 1) {
    if (may_retry()) continue;
    // It has not even made its hello, as when it may have no random bytes.
    if (BIO_number_written(BIO_next(layer)) == written && SSL_get_error(ssl, -1) == SSL_ERROR_SSL)
      throw Cramped{"cannot set up TLS"};
    throw Stopped{Outcome::blocked, "the TLS handshake failed"};
  }
}

bool ByteStream::speaks_http2() const {
  SSL* ssl = nullptr;
  BIO_get_ssl(top_.get(), &ssl);
  const unsigned char* chosen = nullptr;
  unsigned size = 0;
  if (ssl != nullptr) SSL_get0_alpn_selected(ssl, &chosen, &size);
  return size == 2;
}

void ByteStream::write(std::string_view bytes) {
  while (BIO_write(top_.get(), bytes.data(), static_cast<int>(bytes.size())) <= 0) {
    if (!may_retry()) throw Stopped{Outcome::blocked, "the connection was closed"};
  }
}

std::string ByteStream::read(std::size_t count) {
  std::string bytes(count, '\0');
  std::size_t filled = 0;
  while (filled < count) {
    const auto got = read_into(&bytes[filled], count - filled);
    if (got == 0) break;
    filled += got;
  }
  bytes.resize(filled);
  return bytes;
}

std::string ByteStream::read_some() {
  char block[16384];
  return {block, read_into(block, sizeof block)};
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
