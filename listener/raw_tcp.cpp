#include "listener/raw_tcp.hpp"

#include <utility>

#include "common/evidence/announcement.hpp"
#include "common/evidence/token.hpp"
#include "http-sink/proxied_conversation.hpp"
#include "listener/everything/tap.hpp"

namespace canary {
namespace {

class RawConversation : public ProxiedConversation {
 public:
  RawConversation(const SinkSettings& settings, Journal& journal, const Peer& peer, Tap* tap)
      : ProxiedConversation(settings, journal, peer),
        source_(peer.source),
        destination_(peer.destination),
        tap_(tap) {}

  [[nodiscard]] std::size_t held_bytes() const override {
    return ProxiedConversation::held_bytes() + payload_.size();
  }

 private:
  // Raw bytes have no end of message. A token or a line's end serves as one.
  void receive_from_client(std::string_view bytes, Turn& turn) override {
    if (finished_) return log().spill(bytes);
    payload_ += bytes;
    if (find_token(payload_).empty() && !payload_.ends_with('\n') &&
        payload_.size() < settings().limits.body_bytes) {
      return;
    }
    const bool stored = log().write(held());
    if (stored) send_receipt(turn);
    finished_ = true;
    turn.finished = tap_ == nullptr;
    if (const auto token = find_token(payload_); tap_ != nullptr && !token.empty()) {
      if (stored) tap_->note_recorded(source_, destination_, token);
      turn.hang_up = true;
    }
    payload_ = {};
  }

  [[nodiscard]] Record held() const override { return {.kind = RecordKind::tcp, .raw = payload_}; }

  // For clients that wait for a greeting, or that send something else and wait.
  void on_idle(Turn& turn) override {
    if (finished_ || (!payload_.empty() && !log().pause(held(), true))) return;
    send_receipt(turn);
  }

  void send_receipt(Turn& turn) {
    if (!std::exchange(receipt_sent_, true)) turn.reply.append(receipt_word).append("\n");
  }

  Address source_;
  Address destination_;
  Tap* tap_;  // null unless this is a free port
  std::string payload_;
  bool finished_ = false;
  bool receipt_sent_ = false;
};

}  // namespace

ConversationMaker serve_raw_tcp(const SinkSettings& settings, Journal& journal) {
  return [&](const Peer& peer) {
    return std::make_unique<RawConversation>(settings, journal, peer, nullptr);
  };
}

ConversationMaker serve_free_ports(const SinkSettings& settings, Journal& journal, Tap& tap) {
  return [&](const Peer& peer) {
    return std::make_unique<RawConversation>(settings, journal, peer, &tap);
  };
}

}  // namespace canary
