#include <mbedtls/ssl.h>
#include <psa/crypto.h>

#include <exception>
#include <optional>
#include <utility>

#include "common/base/bytes.hpp"
#include "probe/engine/attempt_result.hpp"
#include "probe/transport/stream.hpp"

namespace canary {
namespace {

class TlsLayer final : public StreamLayer {
 public:
  explicit TlsLayer(std::unique_ptr<StreamLayer> below) : below_(std::move(below)) {
    mbedtls_ssl_config_init(&config_);
    mbedtls_ssl_init(&session_);
  }
  TlsLayer(const TlsLayer&) = delete;
  TlsLayer& operator=(const TlsLayer&) = delete;

  ~TlsLayer() override {
    mbedtls_ssl_free(&session_);
    mbedtls_ssl_config_free(&config_);
  }

  void set_up(const std::string& server_name, bool offer_http2) {
    static const char* protocols[] = {"h2", "http/1.1", nullptr};
    const auto require = [](int error) {
      if (error != 0) throw OutOfResources{"cannot set up TLS"};
    };
    require(psa_crypto_init());
    require(mbedtls_ssl_config_defaults(&config_, MBEDTLS_SSL_IS_CLIENT,
                                        MBEDTLS_SSL_TRANSPORT_STREAM, MBEDTLS_SSL_PRESET_DEFAULT));
    mbedtls_ssl_conf_authmode(&config_, MBEDTLS_SSL_VERIFY_NONE);
    const auto fill = [](void* /*context*/, unsigned char* bytes, std::size_t size) -> int {
      return psa_generate_random(bytes, size);
    };
    mbedtls_ssl_conf_rng(&config_, fill, nullptr);
    if (offer_http2) require(mbedtls_ssl_conf_alpn_protocols(&config_, protocols));
    require(mbedtls_ssl_setup(&session_, &config_));
    require(
        mbedtls_ssl_set_hostname(&session_, server_name.empty() ? nullptr : server_name.c_str()));
    mbedtls_ssl_set_bio(&session_, this, send, receive, nullptr);
  }

  void handshake() {
    const int error = complete([&] { return mbedtls_ssl_handshake(&session_); });
    if (error == 0) return;
    // Any other failure is on this side: the peer spoke TLS, and another client might go on.
    if (is_closed_ || error == MBEDTLS_ERR_SSL_FATAL_ALERT_MESSAGE ||
        first_byte_.value_or(MBEDTLS_SSL_MSG_HANDSHAKE) != MBEDTLS_SSL_MSG_HANDSHAKE ||
        error == MBEDTLS_ERR_SSL_PEER_CLOSE_NOTIFY) {
      throw AttemptEnded{Outcome::blocked, "the TLS handshake failed"};
    }
    throw not_tried(UntestedCause::tls,
                    "the probe cannot do the peer's TLS: Mbed TLS error " + std::to_string(error));
  }

  std::size_t read(std::span<char> block) override {
    auto* bytes = reinterpret_cast<unsigned char*>(block.data());
    return size_of(complete([&] { return mbedtls_ssl_read(&session_, bytes, block.size()); }));
  }

  std::size_t write(std::string_view bytes) override {
    return size_of(
        complete([&] { return mbedtls_ssl_write(&session_, unsigned_data(bytes), bytes.size()); }));
  }

  [[nodiscard]] bool speaks_http2() const override {
    const char* chosen = mbedtls_ssl_get_alpn_protocol(&session_);
    return chosen != nullptr && std::string_view(chosen) == "h2";
  }

 private:
  static std::size_t size_of(int result) { return static_cast<std::size_t>(std::max(result, 0)); }

  template <typename Call>
  int complete(const Call& call) {
    int result = call();
    while (result == MBEDTLS_ERR_SSL_WANT_READ || result == MBEDTLS_ERR_SSL_WANT_WRITE)
      result = call();
    if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
    if (result == MBEDTLS_ERR_SSL_ALLOC_FAILED) throw OutOfResources{"TLS ran out of memory"};
    return result;
  }

  // No exception may pass through the library.
  template <typename Call>
  int call_below(const Call& call) noexcept {
    try {
      if (const auto count = call(); count > 0) return static_cast<int>(count);
      is_closed_ = true;
    } catch (...) {
      thrown_ = std::current_exception();
    }
    return MBEDTLS_ERR_SSL_CONN_EOF;
  }

  static int send(void* context, const unsigned char* bytes, std::size_t size) {
    auto& self = *static_cast<TlsLayer*>(context);
    return self.call_below(
        [&] { return self.below_->write({reinterpret_cast<const char*>(bytes), size}); });
  }

  static int receive(void* context, unsigned char* bytes, std::size_t size) {
    auto& self = *static_cast<TlsLayer*>(context);
    const int count =
        self.call_below([&] { return self.below_->read({reinterpret_cast<char*>(bytes), size}); });
    if (count > 0 && !self.first_byte_) self.first_byte_ = bytes[0];
    return count;
  }

  std::unique_ptr<StreamLayer> below_;
  mbedtls_ssl_config config_{};
  mbedtls_ssl_context session_{};
  std::exception_ptr thrown_;
  std::optional<int> first_byte_;
  bool is_closed_ = false;
};

}  // namespace

std::unique_ptr<StreamLayer> tls_over(std::unique_ptr<StreamLayer> below,
                                      const std::string& server_name, bool offer_http2) {
  auto layer = std::make_unique<TlsLayer>(std::move(below));
  layer->set_up(server_name, offer_http2);
  layer->handshake();
  return layer;
}

}  // namespace canary
