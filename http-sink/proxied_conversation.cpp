#include "http-sink/proxied_conversation.hpp"

#include <utility>

#include "common/evidence/token.hpp"
#include "http-sink/forwarding.hpp"

namespace canary {

ProxiedConversation::ProxiedConversation(const SinkSettings& settings, Journal& journal,
                                         const Peer& peer)
    : settings_(settings),
      log_(journal, peer.source.packed(), peer.destination.packed()),
      trusted_(is_trusted(peer.source, settings.trusted_proxies)),
      header_possible_(trusted_) {}

void ProxiedConversation::receive(std::string_view bytes, Turn& turn) {
  if (!header_possible_) return receive_from_client(bytes, turn);

  header_ += bytes;
  const auto header = read_proxy_header(header_);
  if (header.state == ProxyHeader::State::incomplete) return;
  header_possible_ = false;
  if (header.source) {
    log_.set_source(header.source->packed());
    trusted_ = is_trusted(*header.source, settings_.trusted_proxies);
  }
  const auto all = std::exchange(header_, {});
  const auto own = std::string_view(all).substr(0, header.size_bytes);
  // Version 2 can carry the name that the balancer saw.
  if (find_token(own).empty()) {
    log_.skip(own);
  } else {
    log_.write({.kind = RecordKind::tcp, .raw = own});
  }
  if (all.size() > own.size()) receive_from_client(std::string_view(all).substr(own.size()), turn);
}

Record ProxiedConversation::unrecorded() const {
  return header_possible_ ? Record{.kind = RecordKind::tcp, .raw = header_} : held();
}

void ProxiedConversation::pause(Turn& turn) {
  if (log_.pause(unrecorded())) on_idle(turn);
}

void ProxiedConversation::end(Turn& turn) {
  if (log_.close(unrecorded())) on_idle(turn);
}

std::size_t ProxiedConversation::held_bytes() const { return header_.size() + log_.held_bytes(); }

}  // namespace canary
