#pragma once

#include <optional>
#include <string>

#include "common/evidence/connection_log.hpp"
#include "http-sink/sink.hpp"

// Handles the HTTP requests of one connection, after any TLS. Each request is recorded first, and
// is answered only if it was stored. Only the connection's thread may call it.
namespace canary {

class Requests {
 public:
  // `forwarded`: the peer is a trusted proxy, whose X-Forwarded-For is believed.
  Requests(const SinkSettings& settings, ConnectionLog& log, bool inside_tls, bool forwarded)
      : settings_(settings), log_(log), inside_tls_(inside_tls), forwarded_(forwarded) {}

  void receive(std::string_view bytes, Turn& turn);

  // The request that has not yet ended. Valid until the next call.
  [[nodiscard]] Record held() const;
  [[nodiscard]] std::size_t held_bytes() const;

 private:
  // Each returns how many bytes of `rest` the request took; zero if it has not ended.
  std::size_t receive_http1(std::string_view rest, Turn& turn);
  std::size_t receive_http2(std::string_view rest, Turn& turn);
  [[nodiscard]] Record record_of(std::string_view raw) const;

  const SinkSettings& settings_;
  ConnectionLog& log_;
  bool inside_tls_;
  bool forwarded_;
  std::string unread_;
  std::size_t parsed_bytes_ = 0;
  std::optional<RequestReader> reader_;
  std::string unpacked_;  // of an HTTP/2 opening
};

}  // namespace canary
