#include <liburing.h>
#include <unistd.h>

#include <cerrno>
#include <vector>

#include "probe/discovery/traffic_counters.hpp"
#include "probe/engine/timeout.hpp"
#include "probe/transport/http.hpp"
#include "probe/transport/other_sockets.hpp"
#include "probe/transport/sockets.hpp"

namespace canary {
namespace {

// liburing returns an error's number, negated.
int unless_ring_refused(int result) {
  errno = -result;
  return unless_refused(result);
}

// The ring ends with the process.
class Ring {
 public:
  Ring() { unless_ring_refused(io_uring_queue_init(message_copies, &ring_, 0)); }

  template <typename Prepare, typename... Arguments>
  int call(const Prepare& prepare, Arguments... arguments) {
    submit(0, prepare, arguments...);
    return next_completion(0).result;
  }

  // Connects each socket in turn until one is connected, and returns that one.
  int connect(const std::vector<int>& clients, const SocketAddress& peer) {
    wait_for(Awaited::packet);
    for (const int client : clients) {
      submit(client, io_uring_prep_connect, client,
             reinterpret_cast<const sockaddr*>(&peer.storage), peer.size);
      pollfd completed{ring_.ring_fd, POLLIN, 0};
      if (await_any({&completed, 1}, copy_spacing / 1ms)) break;
    }
    const auto done = next_completion(std::nullopt);
    unless_ring_refused(done.result);
    return done.tag;
  }

 private:
  struct Completion {
    int tag;
    int result;
  };

  template <typename Prepare, typename... Arguments>
  void submit(int tag, const Prepare& prepare, Arguments... arguments) {
    auto* entry = io_uring_get_sqe(&ring_);
    prepare(entry, arguments...);
    entry->user_data = tag;
    unless_ring_refused(io_uring_submit(&ring_));
  }

  // Skips those with any other tag.
  Completion next_completion(std::optional<int> tag) {
    for (;;) {
      io_uring_cqe* done = nullptr;
      const int waited = io_uring_wait_cqe(&ring_, &done);
      if (waited == -EINTR) continue;
      unless_ring_refused(waited);
      const Completion completion{static_cast<int>(done->user_data), done->res};
      io_uring_cqe_seen(&ring_, done);
      if (!tag || completion.tag == tag) return completion;
    }
  }

  io_uring ring_{};
};

}  // namespace

Outcome send_by_io_uring(const VariantMessage& message) {
  Ring ring;
  const int family = message.peer.family();
  const int type = message.is_tcp() ? SOCK_STREAM : SOCK_DGRAM;
  std::vector<int> clients(message.is_tcp() ? connection_copies() : 1);
  for (int& client : clients) {
    client = ring.call(io_uring_prep_socket, family, type, 0, 0U);
    // Before Linux 5.19 a ring can use a socket, and cannot open one.
    if (client < 0) client = unless_refused(socket(family, type, 0));
  }
  SocketAddress peer;
  peer.size = message.peer.to_socket_address(peer.storage);
  const int client = ring.connect(clients, peer);
  const auto payload = message.payload();
  const auto send = [&] {
    return ring.call(io_uring_prep_send, client, payload.data(), payload.size(), MSG_NOSIGNAL);
  };
  unless_ring_refused(send());
  if (!message.is_tcp()) {
    note_packet_sent_to(message.peer.ip_text());
    for (int copy = 1; copy < message_copies; ++copy) send();
    return Outcome::sent;
  }
  note_possible_egress();
  note_connection();
  note_message_taken();
  std::string reply(4096, '\0');
  reply.resize(
      unless_ring_refused(ring.call(io_uring_prep_recv, client, reply.data(), reply.size(), 0)));
  return is_receipt(reply) ? Outcome::receipt : Outcome::sent;
}

}  // namespace canary
