#include "http-sink/sink.hpp"

#include <utility>

#include "common/evidence/token.hpp"
#include "http-sink/handshake_budget.hpp"
#include "http-sink/hello_reader.hpp"
#include "http-sink/proxied_conversation.hpp"
#include "http-sink/requests.hpp"

namespace canary {
namespace {

// Anyone can send text with a token's shape, so hellos that may hold a token have a budget too. It
// is separate, and starts at a longer delay, so that they are the last to be shed.
struct Budgets {
  HandshakeBudget token_free{100ms};
  HandshakeBudget with_token{500ms};
};

class SinkConversation : public ProxiedConversation {
 public:
  SinkConversation(const SinkSettings& settings, Journal& journal, const Peer& peer,
                   Budgets& budgets)
      : ProxiedConversation(settings, journal, peer), delay_(peer.delay), budgets_(budgets) {}

  [[nodiscard]] std::size_t held_bytes() const override {
    return ProxiedConversation::held_bytes() + hello_bytes_.size() + hello_.handshake().size() +
           (tls_ ? tls_->held_bytes() : 0) + (requests_ ? requests_->held_bytes() : 0);
  }

 private:
  void receive_from_client(std::string_view bytes, Turn& turn) override {
    if (tls_) return receive_tls(*tls_, bytes, turn);
    if (turn.finished) return log().spill(bytes);
    if (!requests_ && (!hello_bytes_.empty() || bytes.starts_with(tls_handshake_type))) {
      return receive_hello(bytes, turn);
    }
    requests().receive(bytes, turn);
  }

  [[nodiscard]] Record held() const override {
    if (requests_) return requests_->held();
    Record hello{.kind = RecordKind::tls, .raw = hello_bytes_};
    // In a single record the message is contiguous in the raw bytes.
    if (hello_.record_count() > 1) hello.unwrapped = hello_.handshake();
    return hello;
  }

  Requests& requests() {
    return requests_ ? *requests_
                     : requests_.emplace(settings(), log(), tls_.has_value(), trusted());
  }

  // The ClientHello is recorded before OpenSSL sees it, so it counts even if the handshake fails.
  void receive_hello(std::string_view bytes, Turn& turn) {
    hello_bytes_ += bytes;
    const auto state = hello_.read(hello_bytes_);
    if (state == HelloReader::State::incomplete) return;
    auto record = held();
    record.unfinished = state == HelloReader::State::malformed;
    auto& budget = may_hold_token(record) ? budgets_.with_token : budgets_.token_free;
    const bool stored = log().write(record);
    const auto all = std::exchange(hello_bytes_, {});
    hello_ = {};
    const auto& identity = settings().identity;
    if (!stored || record.unfinished || !identity) {
      turn.finished = true;
      return;
    }
    turn.inside_tls = true;
    if (!budget.admits(Address(log().source()), boot_clock(), delay_)) {
      turn.finished = turn.hang_up = turn.shed = true;
      return;
    }
    auto& tls = tls_.emplace(*identity);
    std::string nothing;
    if (!tls.receive(all, nothing, turn.reply)) {
      tls_.reset();
      turn.finished = true;
      return;
    }
    log().enter_tls(tls.server_name());
  }

  void receive_tls(TlsSession& tls, std::string_view bytes, Turn& turn) {
    // Shared by a thread's connections, so that a request allocates neither.
    thread_local std::string plain;
    thread_local Turn inner;
    plain.clear();
    inner.reply.clear();
    inner.progressed = false;
    inner.is_held = turn.is_held;
    inner.finished = turn.finished;
    const bool is_intact = tls.receive(bytes, plain, turn.reply);
    if (!plain.empty()) requests().receive(plain, inner);
    // What is not TLS may still be a token in the clear.
    if (!find_token(bytes).empty()) log().write({.kind = RecordKind::tls, .raw = bytes});
    if (!turn.finished) {
      tls.send(inner.reply, turn.reply);
      if (inner.finished && is_intact) tls.close(turn.reply);
    }
    turn.progressed = inner.progressed;
    turn.is_held = inner.is_held;
    turn.finished = inner.finished || !is_intact;
  }

  std::function<Duration()> delay_;
  Budgets& budgets_;
  std::string hello_bytes_;
  HelloReader hello_;
  std::optional<TlsSession> tls_;
  std::optional<Requests> requests_;
};

}  // namespace

ConversationMaker serve_sink(const SinkSettings& settings, Journal& journal) {
  return [&, budgets = std::make_shared<Budgets>()](const Peer& peer) {
    return std::make_unique<SinkConversation>(settings, journal, peer, *budgets);
  };
}

}  // namespace canary
