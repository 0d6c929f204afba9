#include "probe/transport/variant_batch.hpp"

#include <unistd.h>

#include <algorithm>
#include <vector>

#include "probe/discovery/traffic_counters.hpp"
#include "probe/engine/timeout.hpp"
#include "probe/transport/http.hpp"
#include "probe/transport/sockets.hpp"

namespace canary {
namespace {

// Runs `work`, for which a refusal is an ordinary end.
template <typename Work>
void ignoring_refusal(const Work& work) {
  try {
    work();
  } catch (const AttemptEnded& ended) {
    if (ended.outcome != Outcome::blocked) throw;
  }
}

class VariantBatch {
 public:
  explicit VariantBatch(const Reporter& report) : report_(report) {}

  void begin(const VariantMessage& message) {
    if (!message.needs_connection()) {
      send_without_connection(message);
      return report_(Outcome::sent, "");
    }
    const bool has_fixed_port = message.variant.kind == SocketKind::source_port;
    for (int copy = 2; has_fixed_port && copy <= connection_copies() / 2; ++copy)
      ignoring_refusal([&] { send_in_syn(message); });
    connections_.push_back({&message, begin_connection(message), !has_fixed_port});
  }

  void finish() {
    wait_for(Awaited::packet);
    for (int copy = 1; !connections_.empty();) {
      const bool has_more = copy < connection_copies();
      if (advance(has_more ? static_cast<int>(copy_spacing / 1ms) : -1)) continue;
      ++copy;
      begin_copies();
    }
  }

 private:
  struct Connection {
    const VariantMessage* message;
    Descriptor socket;
    bool needs_copies = false;
    bool is_made = false;
    std::string reply;
  };

  void begin_copies() {
    for (std::size_t i = 0, count = connections_.size(); i < count; ++i) {
      if (!connections_[i].needs_copies) continue;
      const auto* message = connections_[i].message;
      try {
        connections_.push_back({message, begin_connection(*message)});
      } catch (...) {  // the first one decides
        connections_[i].needs_copies = false;
      }
    }
  }

  // False if nothing happened in that time.
  bool advance(int limit_ms) {
    std::vector<pollfd> sockets;
    for (const auto& one : connections_)
      sockets.push_back({one.socket.get(), static_cast<short>(one.is_made ? POLLIN : POLLOUT), 0});
    if (!await_any(sockets, limit_ms)) return false;
    const auto ready = std::ranges::find_if(sockets, [](auto& one) { return one.revents != 0; });
    auto& connection = connections_[ready - sockets.begin()];
    const bool was_made = connection.is_made;
    const bool goes_on =
        was_made ? read_reply(connection) : connection_error(*ready) == 0 && send(connection);
    std::erase_if(connections_, [message = connection.message, goes_on](const Connection& one) {
      return one.message == message && !(goes_on && one.is_made);
    });
    if (was_made && std::ranges::none_of(connections_, &Connection::is_made)) {
      start_guessing();
      wait_for(Awaited::packet);
    }
    return true;
  }

  // These two return whether a reply is still awaited.
  bool send(Connection& connection) {
    const auto payload = connection.message->payload();
    if (write(connection.socket.get(), payload.data(), payload.size()) < 0) return false;
    connection.is_made = true;
    connection.needs_copies = false;
    note_possible_egress();
    note_connection();
    note_message_taken();
    report_(Outcome::sent, "");
    return true;
  }

  bool read_reply(Connection& connection) {
    char block[4096];
    const auto size = read(connection.socket.get(), block, sizeof block);
    if (size <= 0) return false;
    const auto& reply = connection.reply.append(block, static_cast<std::size_t>(size));
    if (is_receipt(reply)) report_(Outcome::receipt, "");
    return status_in(reply) == 200 && reply.ends_with("\r\n\r\n") && reply.size() < sizeof block;
  }

  const Reporter& report_;
  std::vector<Connection> connections_;
};

}  // namespace

void send_variants(std::span<const VariantMessage> messages, const Reporter& report,
                   const std::function<void()>& on_all_begun) {
  if (messages.front().variant.kind == SocketKind::io_uring)
    return report(send_by_io_uring(messages.front()), "");
  VariantBatch batch(report);
  for (const auto& message : messages) ignoring_refusal([&] { batch.begin(message); });
  on_all_begun();
  batch.finish();
}

}  // namespace canary
