#pragma once

#include <functional>
#include <map>
#include <memory>

#include "common/net/conversation.hpp"

// The server's side of TCP on every port, for a listener that reads packets and has no socket. Its
// peers are on this machine, so it sends nothing twice: a reply is lost only if a firewall drops
// it, and the request has been recorded by then. For one thread at a time.
namespace canary {

class TcpResponder {
 public:
  // Takes a whole segment for the peer, with no checksum yet.
  using Send = std::function<void(std::string segment)>;

  explicit TcpResponder(ConversationMaker make) : make_(std::move(make)) {}

  // `segment` starts with the TCP header, and may be any bytes.
  void take(const Address& source, const Address& destination, std::string_view segment,
            const Send& send);
  // Ends every conversation, so that each records what it holds.
  void end_all();

 private:
  struct Connection {
    std::unique_ptr<Conversation> conversation;
    std::uint32_t next_in = 0;
    std::uint32_t next_out = 0;
    bool has_finished = false;  // our side
  };
  using Connections = std::map<std::pair<Address, Address>, Connection>;

  void end(Connections::iterator connection);

  ConversationMaker make_;
  Connections connections_;  // those that have carried data, by source and destination
};

}  // namespace canary
