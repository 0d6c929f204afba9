#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Joins the TLS records that a ClientHello is split over, so that a token in it can be found. It
// accepts any bytes, and holds a bounded amount. Each reader is for one thread.
namespace canary {

class HelloReader {
 public:
  enum class State : std::uint8_t { incomplete, complete, malformed };

  // `bytes` is all that the connection has sent so far.
  State read(std::string_view bytes);

  // As much of the handshake message as has come, without record headers.
  [[nodiscard]] std::string_view handshake() const { return handshake_; }
  [[nodiscard]] std::size_t record_count() const { return record_count_; }

 private:
  std::string handshake_;
  std::size_t record_count_ = 0;
  std::size_t position_ = 0;
  std::size_t left_in_record_ = 0;
};

constexpr char tls_handshake_type = 22;

}  // namespace canary
