#include "dns-authority/serve.hpp"

#include "common/base/bytes.hpp"
#include "common/evidence/connection_log.hpp"
#include "dns-authority/header.hpp"

namespace canary {
namespace {

// Records keep the length prefix: text sent to the wrong port may have a token's start there.
class DnsConversation : public Conversation {
 public:
  DnsConversation(const Authority& authority, Journal& journal, const Peer& peer)
      : authority_(authority),
        source_(peer.source),
        log_(journal, peer.source.packed(), peer.destination.packed()) {}

  void receive(std::string_view bytes, Turn& turn) override {
    unread_ += bytes;
    std::string_view rest = unread_;
    for (;;) {
      ByteReader reader(rest);
      const auto message = reader.sized(2);
      if (!reader.ok()) break;
      if (!log_.write({.kind = RecordKind::dns, .raw = rest.substr(0, 2 + message.size())})) {
        turn.finished = true;
      }
      if (!turn.finished) answer(message, turn);
      rest = reader.rest();
    }
    unread_ = std::string(rest);
  }

  void pause(Turn& /*turn*/) override { log_.pause(held()); }
  void end(Turn& /*turn*/) override { log_.close(held()); }
  [[nodiscard]] std::size_t held_bytes() const override { return unread_.size(); }

 private:
  [[nodiscard]] Record held() const { return {.kind = RecordKind::dns, .raw = unread_}; }

  void answer(std::string_view message, Turn& turn) {
    std::string reply;
    authority_.answer(message, Transport::tcp, source_, reply);
    if (reply.empty()) return;
    put_number(turn.reply, reply.size(), 2);
    turn.reply += reply;
    turn.progressed = true;
  }

  const Authority& authority_;
  Address source_;
  ConnectionLog log_;
  std::string unread_;
};

}  // namespace

bool record_datagrams(Journal& journal, RecordKind kind, std::span<const Datagram> batch,
                      std::vector<Record>& records) {
  const auto now = wall_clock();
  records.clear();
  for (const auto& datagram : batch) {
    records.push_back({.kind = kind,
                       .time = now,
                       .source = datagram.source.packed(),
                       .destination = datagram.destination.packed(),
                       .raw = datagram.bytes});
  }
  return journal.append(records);
}

UdpServer::Handler serve_dns_over_udp(const Authority& authority, RateLimiter& limiter,
                                      Journal& journal) {
  return [&, records = std::vector<Record>()](std::span<Datagram> batch) mutable {
    if (!record_datagrams(journal, RecordKind::dns, batch, records)) return;
    const auto second = static_cast<std::uint32_t>(boot_clock() / 1s);
    for (auto& [source, destination, bytes, reply] : batch) {
      const bool proven = authority.answer(bytes, Transport::udp, source, reply);
      if (proven || reply.empty()) continue;
      const auto decision = limiter.decide(source, second);
      if (decision == RateLimiter::Decision::truncate) truncate_reply(reply);
      if (decision == RateLimiter::Decision::drop) reply.clear();
    }
  };
}

ConversationMaker serve_dns_over_tcp(const Authority& authority, Journal& journal) {
  return
      [&](const Peer& peer) { return std::make_unique<DnsConversation>(authority, journal, peer); };
}

}  // namespace canary
