#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

struct ssl_ctx_st;
struct ssl_st;

// The server's side of TLS, built on OpenSSL and apart from any socket. Sessions are never resumed,
// so each connection starts with a full ClientHello. A TlsIdentity is thread-safe, and a TlsSession
// is for one thread.
namespace canary {

// A certificate chain and its key, for a server. Copies share them. Thread-safe.
class TlsIdentity {
 public:
  // Throws, naming the file, if either cannot be read or the two do not match.
  TlsIdentity(const std::string& certificate, const std::string& key);

  // Takes old and weak clients too. The sink has no secret to keep, and a handshake that it
  // refused would hide whether a request can get out too.
  void accept_any_client();
  // New sessions use the other's certificate and key.
  void replace(const TlsIdentity& other);
  // Clients that send no server name keep getting the current certificate after replace(). Call it
  // before the first session.
  void keep_for_nameless_clients();

  [[nodiscard]] std::chrono::sys_seconds start() const;
  [[nodiscard]] std::chrono::sys_seconds expiry() const;
  [[nodiscard]] bool covers(const std::string& host) const;

 private:
  friend class TlsSession;
  using Context = std::shared_ptr<ssl_ctx_st>;

  struct Shared {
    std::mutex mutex;
    Context context;
    Context for_nameless;
  };

  [[nodiscard]] Context context() const;

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

// The server's side of one TLS connection, apart from its socket.
class TlsSession {
 public:
  explicit TlsSession(const TlsIdentity& identity);

  // Appends what `bytes` decrypt to, and what must be sent back. False once TLS has failed.
  bool receive(std::string_view bytes, std::string& plain, std::string& to_send);
  void send(std::string_view plain, std::string& to_send);
  void close(std::string& to_send);

  [[nodiscard]] std::string server_name() const;
  // An estimate: a handshake or half a record holds several times what a session at rest does.
  [[nodiscard]] std::size_t held_bytes() const;

 private:
  struct Pipe {
    std::string_view incoming;
    std::string* outgoing = nullptr;
  };

  std::unique_ptr<Pipe> pipe_ = std::make_unique<Pipe>();
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> ssl_;
};

}  // namespace canary
