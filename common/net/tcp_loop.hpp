#pragma once

#include <future>

#include "common/net/tcp_server.hpp"

namespace canary {

// One thread of a TcpServer, with the ports and the connections that are its own.
//
// When its table is full it closes the connection that has been idle longest, at the source that
// has the most. If that one has not had a second in which to speak, new ones wait in the kernel.
class TcpLoop {
 public:
  TcpLoop(std::vector<TcpPort> ports, const ConnectionLimits& limits);
  ~TcpLoop();

  // See TcpServer::sweep.
  std::future<std::vector<TcpServer::Missed>> sweep(bool drain);

 private:
  class Inner;
  std::unique_ptr<Inner> inner_;
};

}  // namespace canary
