#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "common/net/conversation.hpp"
#include "common/net/socket.hpp"

// Serves TCP ports on threads of its own. No connection is closed before its conversation has
// received what the kernel holds for it, and whatever may have been lost is counted. One thread at
// a time may call a TcpServer.
//
// When the connection table is full, the connection that has been idle longest is closed, first at
// a source that holds over a sixteenth of the table. Each connection has a grace period of one
// second in which to send. Until that is over, new connections wait in the kernel. When memory is
// short, a source that holds over half of it loses its own connections first.
namespace canary {

// Each thread has an equal share of the limits on connections and bytes.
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

class TcpServer {
 public:
  // The ports are assigned to the threads in turn.
  TcpServer(std::vector<TcpPort> ports, const ConnectionLimits& limits);
  // Drains, and ends every conversation.
  ~TcpServer();

  // What a port may have lost. The counts only grow.
  struct Losses {
    std::optional<std::uint32_t> dropped_by_kernel;
    // Not accepted, or evicted during the grace period.
    std::uint32_t rejected = 0;
    // Closed under load after the ClientHello was recorded, so only encrypted data was lost.
    std::uint32_t shed = 0;
    std::uint32_t evicted_idle = 0;  // evicted after the grace period
    bool may_have_filled = true;     // its queue of new connections, since the last collection
  };

  // One entry a port. With `drain`, it first makes every conversation receive all that arrived
  // before the call, also on connections that were not yet accepted, and then pause.
  std::vector<Losses> collect_losses(bool drain);

 private:
  std::size_t port_count_;
  std::vector<std::unique_ptr<TcpLoop>> loops_;
};

// How many threads serve with these limits. Small shares would fill unevenly, so it may be fewer
// than they ask for.
std::size_t thread_count(const ConnectionLimits& limits);

}  // namespace canary
