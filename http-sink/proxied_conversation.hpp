#pragma once

#include <string>

#include "common/evidence/connection_log.hpp"
#include "http-sink/sink.hpp"

// The base class of the sink's and the raw ports' conversations. It keeps the connection's log, and
// reads a PROXY header if the peer is a trusted proxy. Whatever is still unrecorded when the
// connection ends is recorded then. Only the connection's thread may call it.
namespace canary {

class ProxiedConversation : public Conversation {
 public:
  ProxiedConversation(const SinkSettings& settings, Journal& journal, const Peer& peer);

  void receive(std::string_view bytes, Turn& turn) final;
  void pause(Turn& turn) final;
  void end(Turn& turn) final;
  [[nodiscard]] std::size_t held_bytes() const override;

 protected:
  virtual void receive_from_client(std::string_view bytes, Turn& turn) = 0;
  // What has come and is not yet recorded.
  [[nodiscard]] virtual Record held() const = 0;
  // All that came is recorded, and the client has gone quiet or disconnected.
  virtual void on_idle(Turn& /*turn*/) {}

  ConnectionLog& log() { return log_; }
  [[nodiscard]] const SinkSettings& settings() const { return settings_; }
  // The nearest hop is a trusted proxy.
  [[nodiscard]] bool trusted() const { return trusted_; }

 private:
  [[nodiscard]] Record unrecorded() const;

  const SinkSettings& settings_;
  ConnectionLog log_;
  bool trusted_;
  bool header_possible_;
  std::string header_;
};

}  // namespace canary
