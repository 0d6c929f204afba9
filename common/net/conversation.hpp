#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "common/base/address.hpp"
#include "common/base/time.hpp"

// The interface between a TCP server and a protocol. A protocol gets bytes and asks for actions,
// and never touches a socket, so it can be tested without one. All calls on one conversation come
// from the thread that serves its connection.
namespace canary {

// What a conversation wants done after it has received something.
struct Turn {
  std::string reply;
  bool progressed = false;  // a whole message came: the peer's deadline starts again
  bool is_held = false;     // the peer may take far longer to begin its next one
  bool finished = false;    // close our side after the reply; later bytes are still received
  bool hang_up = false;     // close both sides once the reply is sent
  bool waiting = false;     // the reply is being made elsewhere: no deadline runs
  bool has_more = false;    // of this reply, to be asked for when the rest is sent
  bool inside_tls = false;  // a whole ClientHello is recorded, and the rest will be encrypted
  bool shed = false;        // it hangs up after that hello, because the server is overloaded
};

// The protocol of one TCP connection.
class Conversation {
 public:
  virtual ~Conversation() = default;

  // `bytes` is empty after a call of Peer::resume.
  virtual void receive(std::string_view bytes, Turn& turn) = 0;
  // Adds the next piece of a reply that `has_more`.
  virtual void continue_reply(Turn& /*turn*/) {}
  // The peer has gone quiet, or the server is being drained.
  virtual void pause(Turn& /*turn*/) {}
  // The last call, whoever closed the connection. A reply is sent if that is still possible.
  virtual void end(Turn& /*turn*/) {}
  // About how much memory it holds, for the server's limit.
  [[nodiscard]] virtual std::size_t held_bytes() const = 0;
};

struct Peer {
  Address source;
  Address destination;
  // Ends a wait. Callable from any thread while the server exists.
  std::function<void()> resume;
  // How long ago its latest bytes reached this machine. Call it only from receive().
  std::function<Duration()> delay = [] { return Duration(); };
  // As the kernel has measured it. Call it only from receive().
  std::function<Duration()> round_trip = [] { return Duration(); };
};

using ConversationMaker = std::function<std::unique_ptr<Conversation>(const Peer&)>;

}  // namespace canary
