#pragma once

#include <thread>

#include "launcher/local/arrivals.hpp"
#include "launcher/local/diversion.hpp"
#include "launcher/local/frame_responder.hpp"

// The listener of a run with --local. It answers what a Diversion brings it, and watches all other
// links for packets that went another way. It has a thread of its own, and is for one calling
// thread.
namespace canary {

class LocalListener {
 public:
  // `diversion` and `arrivals` must outlive it.
  LocalListener(const MachineLinks& links, const Diversion& diversion, const Zone& zone,
                LocalArrivals& arrivals);

  // Reads all that has arrived, and notes any loss.
  void stop();

 private:
  void listen(const std::stop_token& stop);
  // Each returns whether there was a packet.
  bool read_tap(const Diversion::Tap& tap);
  bool read_watched();
  void judge_watched(Record record, std::uint32_t link, bool is_outgoing);

  const Diversion& diversion_;
  LocalArrivals& arrivals_;
  FrameResponder responder_;
  Descriptor watched_;
  std::uint64_t dropped_before_ = diversion_.dropped();  // the kernel's own, as the devices came up
  std::string buffer_;
  std::jthread thread_;
};

}  // namespace canary
