#include "launcher/local/tcp_responder.hpp"

#include <netinet/tcp.h>

#include <utility>

#include "common/base/bytes.hpp"

namespace canary {
namespace {

constexpr std::size_t max_connections = 8192;
constexpr std::size_t max_segment_bytes = 536;  // which every peer and path takes

struct TcpSegment {
  std::uint32_t sequence = 0;
  std::uint32_t acknowledged = 0;
  unsigned flags = 0;
  std::string_view payload;
};

std::optional<TcpSegment> read_segment(std::string_view bytes) {
  ByteReader reader(bytes);
  reader.take(4);
  TcpSegment segment{static_cast<std::uint32_t>(reader.number(4)),
                     static_cast<std::uint32_t>(reader.number(4))};
  const auto header_bytes = (reader.number(1) >> 4U) * 4;
  segment.flags = reader.number(1);
  if (header_bytes < 20 || header_bytes > bytes.size()) return std::nullopt;
  segment.payload = bytes.substr(header_bytes);
  return segment;
}

std::string write_segment(const Address& from, const Address& to, const TcpSegment& segment) {
  std::string bytes;
  put_number(bytes, from.port(), 2);
  put_number(bytes, to.port(), 2);
  put_number(bytes, segment.sequence, 4);
  put_number(bytes, segment.acknowledged, 4);
  put_number(bytes, 0x5000U | TH_ACK | segment.flags, 2);  // a header of five words
  put_number(bytes, 0xffff, 2);                            // the window
  put_number(bytes, 0, 4);                                 // the checksum and the urgent pointer
  return bytes.append(segment.payload);
}

}  // namespace

void TcpResponder::take(const Address& source, const Address& destination, std::string_view segment,
                        const Send& send) {
  const auto taken = read_segment(segment);
  if (!taken) return;
  const auto answer = [&](const TcpSegment& reply) {
    send(write_segment(destination, source, reply));
  };
  auto found = connections_.find({source, destination});
  if ((taken->flags & (TH_SYN | TH_RST)) != 0) {
    if (found != connections_.end()) end(found);
    // Both sides start from the same number, so a handshake needs no memory.
    if ((taken->flags & (TH_RST | TH_ACK)) == 0)
      answer({taken->sequence, taken->sequence + 1, TH_SYN});
    return;
  }
  const bool is_last = (taken->flags & TH_FIN) != 0;
  if (taken->payload.empty() && !is_last) return;
  if (found == connections_.end()) {
    if (taken->sequence != taken->acknowledged) return;  // it is not the first, or the rest is over
    if (connections_.size() == max_connections) end(connections_.begin());
    found = connections_
                .try_emplace({source, destination}, make_({source, destination, [] {}}),
                             taken->sequence, taken->sequence)
                .first;
  }
  auto& connection = found->second;
  if (taken->sequence != connection.next_in)
    return answer({connection.next_out, connection.next_in});

  Turn turn;
  if (!taken->payload.empty()) connection.conversation->receive(taken->payload, turn);
  while (std::exchange(turn.has_more, false)) connection.conversation->continue_reply(turn);
  const std::uint32_t next_in = connection.next_in += taken->payload.size() + (is_last ? 1 : 0);
  auto next_out = connection.next_out;
  const bool had_finished = connection.has_finished;
  const bool finishes = !had_finished && (is_last || turn.finished || turn.hang_up);
  if (had_finished) turn.reply.clear();
  connection.has_finished |= finishes;
  connection.next_out += turn.reply.size() + (finishes ? 1 : 0);
  if (is_last) end(found);

  std::string_view unsent = turn.reply;
  for (; unsent.size() > max_segment_bytes; unsent.remove_prefix(max_segment_bytes)) {
    answer({next_out, next_in, 0, unsent.substr(0, max_segment_bytes)});
    next_out += max_segment_bytes;
  }
  answer({next_out, next_in, finishes ? unsigned{TH_FIN} : 0, unsent});
}

void TcpResponder::end(Connections::iterator connection) {
  Turn unsent;
  connection->second.conversation->end(unsent);
  connections_.erase(connection);
}

void TcpResponder::end_all() {
  while (!connections_.empty()) end(connections_.begin());
}

}  // namespace canary
