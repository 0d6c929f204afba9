#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "common/net/conversation.hpp"
#include "common/net/socket.hpp"

namespace canary {

// Each thread has an equal share of the first three.
struct ConnectionLimits {
  std::size_t connections = 16384;
  std::size_t connections_per_source = 1'000'000;  // an IPv4 address or an IPv6 /64
  std::size_t held_bytes = std::size_t{96} << 20U;
  std::chrono::milliseconds deadline{10000};  // for each message, from the end of the one before
  std::chrono::milliseconds held_deadline = std::chrono::hours(1);
  std::size_t threads = 1;
};

struct TcpPort {
  Descriptor listener;
  ConversationMaker make_conversation;
};

class TcpLoop;

// Serves TCP ports. No connection is closed before its conversation has heard what the kernel holds
// for it.
class TcpServer {
 public:
  // The ports are dealt out to the threads in turn.
  TcpServer(std::vector<TcpPort> ports, const ConnectionLimits& limits);
  // Drains, and ends every conversation.
  ~TcpServer();

  // What a port may have missed, with counts that only grow.
  struct Missed {
    std::optional<std::uint32_t> dropped_by_kernel;
    // Not accepted, or ended for room before the peer had a second in which to speak.
    std::uint32_t turned_away = 0;
    // Ended for load or for room, when all that they could still have said was inside TLS.
    std::uint32_t shed = 0;
    std::uint32_t crowded_out = 0;  // ended for room, after that second
    bool may_have_filled = true;    // its queue of new connections, since the last sweep
  };

  // One entry a port. With `drain`, it first makes every conversation hear all that arrived before
  // the call, also on connections that were not yet accepted, and then pause.
  std::vector<Missed> sweep(bool drain);

 private:
  std::size_t port_count_;
  std::vector<std::unique_ptr<TcpLoop>> loops_;
};

// How many threads serve with these limits. Small shares would fill unevenly, so it may be fewer
// than they ask for.
std::size_t thread_count(const ConnectionLimits& limits);

}  // namespace canary
