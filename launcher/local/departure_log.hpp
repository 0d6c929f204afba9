#pragma once

#include <deque>
#include <thread>

#include "common/model/coverage/local_coverage.hpp"
#include "common/net/socket.hpp"
#include "launcher/local/links.hpp"

// Notes when packets leave this machine, and for where. It keeps nothing of what they hold. It has
// a thread of its own, and is for one calling thread.
namespace canary {

class DepartureLog {
 public:
  explicit DepartureLog(const MachineLinks& links);

  // Reads all that has left so far, and hands over the latest.
  void stop(LocalObservations& seen);

 private:
  // False if there was no packet.
  bool read_one();

  Descriptor socket_;
  std::deque<Departure> departures_;
  Time last_read_;
  Time complete_since_;
  std::jthread thread_;
};

}  // namespace canary
