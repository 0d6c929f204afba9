#include "common/net/tls.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <ctime>
#include <stdexcept>

#include "common/base/pem_file.hpp"

namespace canary {
namespace {

[[noreturn]] void fail(const std::string& what) {
  const auto code = ERR_get_error();
  const char* reason = ERR_reason_error_string(code);
  ERR_clear_error();
  const std::string cause = ERR_SYSTEM_ERROR(code)
                                ? std::generic_category().message(ERR_GET_REASON(code))
                                : (reason != nullptr ? reason : "unknown error");
  throw std::runtime_error(what + ": " + cause);
}

// P-384 costs eight times as much, so it is only for a client that has nothing else.
void prefer_cheap_groups(SSL* ssl) {
  constexpr unsigned char p256 = 23;
  constexpr unsigned char x25519 = 29;
  const unsigned char* list = nullptr;
  std::size_t size = 0;
  SSL_client_hello_get0_ext(ssl, TLSEXT_TYPE_supported_groups, &list, &size);
  for (std::size_t i = 2; i + 1 < size; i += 2) {
    if (list[i] != 0 || (list[i + 1] != x25519 && list[i + 1] != p256)) continue;
    int cheap[] = {NID_X25519, NID_X9_62_prime256v1};
    SSL_set1_groups(ssl, cheap, 2);
    break;
  }
}

int on_hello(SSL* ssl, int* /*alert*/, void* /*argument*/) {
  prefer_cheap_groups(ssl);
  auto* for_nameless = static_cast<SSL_CTX*>(SSL_get_app_data(ssl));
  const unsigned char* name = nullptr;
  std::size_t size = 0;
  if (for_nameless != nullptr &&
      SSL_client_hello_get0_ext(ssl, TLSEXT_TYPE_server_name, &name, &size) == 0)
    SSL_set_SSL_CTX(ssl, for_nameless);
  return SSL_CLIENT_HELLO_SUCCESS;
}

std::chrono::sys_seconds time_of(const ASN1_TIME* time) {
  std::tm parts{};
  ASN1_TIME_to_tm(time, &parts);
  return std::chrono::sys_seconds(std::chrono::seconds(timegm(&parts)));
}

// A BIO that reads from and writes to the caller's strings, and so holds no buffer of its own.
template <typename Pipe>
BIO_METHOD* make_pipe_method() {
  BIO_METHOD* method = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "pipe");
  BIO_meth_set_read(method, [](BIO* bio, char* out, int size) {
    auto& incoming = static_cast<Pipe*>(BIO_get_data(bio))->incoming;
    BIO_clear_retry_flags(bio);
    if (incoming.empty()) {
      BIO_set_retry_read(bio);
      return -1;
    }
    const auto count = incoming.copy(out, static_cast<std::size_t>(size));
    incoming.remove_prefix(count);
    return static_cast<int>(count);
  });
  BIO_meth_set_write(method, [](BIO* bio, const char* bytes, int size) {
    static_cast<Pipe*>(BIO_get_data(bio))->outgoing->append(bytes, static_cast<std::size_t>(size));
    return size;
  });
  BIO_meth_set_ctrl(method, [](BIO*, int command, long, void*) -> long {
    return command == BIO_CTRL_FLUSH ? 1 : 0;
  });
  return method;
}

}  // namespace

TlsIdentity::TlsIdentity(const std::string& certificate, const std::string& key) {
  shared_->context = {SSL_CTX_new(TLS_server_method()), SSL_CTX_free};
  SSL_CTX* context = shared_->context.get();
  if (context == nullptr) fail("cannot set up TLS");
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set1_groups_list(context, "X25519:P-256:P-384");
  SSL_CTX_set_client_hello_cb(context, on_hello, nullptr);
  // A resumed session could carry requests whose token was only in an earlier ClientHello.
  SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context, 0);
  SSL_CTX_set_read_ahead(context, 1);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_NO_AUTO_CHAIN);
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });  // no prompt

  require_pem_size(certificate);
  require_pem_size(key);
  if (SSL_CTX_use_certificate_chain_file(context, certificate.c_str()) != 1) {
    fail("cannot load the certificate " + certificate);
  }
  if (SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    fail("cannot use the key " + key + " with the certificate " + certificate);
  }
}

void TlsIdentity::accept_any_client() {
  SSL_CTX_set_security_level(context().get(), 0);
  SSL_CTX_set_min_proto_version(context().get(), TLS1_VERSION);
}

TlsIdentity::Context TlsIdentity::context() const {
  const std::lock_guard lock(shared_->mutex);
  return shared_->context;
}

void TlsIdentity::replace(const TlsIdentity& other) {
  auto next = other.context();
  const std::lock_guard lock(shared_->mutex);
  shared_->context = std::move(next);
}

void TlsIdentity::keep_for_nameless_clients() { shared_->for_nameless = context(); }

std::chrono::sys_seconds TlsIdentity::start() const {
  return time_of(X509_get0_notBefore(SSL_CTX_get0_certificate(context().get())));
}

std::chrono::sys_seconds TlsIdentity::expiry() const {
  return time_of(X509_get0_notAfter(SSL_CTX_get0_certificate(context().get())));
}

bool TlsIdentity::covers(const std::string& host) const {
  const auto held = context();
  return X509_check_host(SSL_CTX_get0_certificate(held.get()), host.data(), host.size(), 0,
                         nullptr) == 1;
}

TlsSession::TlsSession(const TlsIdentity& identity)
    : ssl_(SSL_new(identity.context().get()), SSL_free) {
  static const BIO_METHOD* const method = make_pipe_method<Pipe>();
  BIO* bio = ssl_ ? BIO_new(method) : nullptr;
  if (bio == nullptr) throw std::bad_alloc();
  BIO_set_data(bio, pipe_.get());
  BIO_set_init(bio, 1);
  SSL_set_bio(ssl_.get(), bio, bio);
  SSL_set_app_data(ssl_.get(), identity.shared_->for_nameless.get());
  SSL_set_accept_state(ssl_.get());
}

bool TlsSession::receive(std::string_view bytes, std::string& plain, std::string& to_send) {
  *pipe_ = {bytes, &to_send};
  char block[16384];
  int count = 0;
  while ((count = SSL_read(ssl_.get(), block, sizeof block)) > 0) {
    plain.append(block, static_cast<std::size_t>(count));
    if (pipe_->incoming.empty() && SSL_has_pending(ssl_.get()) == 0) return true;
  }
  const int error = SSL_get_error(ssl_.get(), count);
  ERR_clear_error();
  return error == SSL_ERROR_WANT_READ || error == SSL_ERROR_ZERO_RETURN;
}

void TlsSession::send(std::string_view plain, std::string& to_send) {
  *pipe_ = {{}, &to_send};
  if (!plain.empty() && SSL_write(ssl_.get(), plain.data(), static_cast<int>(plain.size())) <= 0) {
    ERR_clear_error();
  }
}

void TlsSession::close(std::string& to_send) {
  *pipe_ = {{}, &to_send};
  if ((SSL_get_shutdown(ssl_.get()) & SSL_SENT_SHUTDOWN) == 0) SSL_shutdown(ssl_.get());
  ERR_clear_error();
}

std::string TlsSession::server_name() const {
  const char* name = SSL_get_servername(ssl_.get(), TLSEXT_NAMETYPE_host_name);
  return name != nullptr ? name : "";
}

std::size_t TlsSession::held_bytes() const {
  const bool at_rest = SSL_is_init_finished(ssl_.get()) != 0 && SSL_has_pending(ssl_.get()) == 0;
  return std::size_t{at_rest ? 9U : 48U} << 10U;
}

}  // namespace canary
