#pragma once

#include <deque>
#include <mutex>
#include <span>
#include <unordered_set>

#include "common/base/port_set.hpp"
#include "common/base/worker.hpp"
#include "common/evidence/journal.hpp"
#include "common/net/udp_batch.hpp"

// The tap sees packets for every port of an address. It records those that may hold a token and
// only counts the others, so other programs' traffic is not stored. Thread-safe.
namespace canary {

// The tap cannot tell a segment for a free port from one for another program's. So a segment waits
// a moment, and is dropped if a socket of ours has by then recorded its token.
class Tap {
 public:
  // TCP to or from `private_ports` is ignored: plans and shipments hold tokens too.
  Tap(Journal& journal, PortSet private_ports);
  ~Tap();

  // Each datagram's bytes are an IP packet.
  void take(std::span<const Datagram> batch);
  void note_recorded(const Address& source, const Address& destination, std::string_view token);
  // Ends the wait of every segment.
  void flush() { write_waiting({}); }

  [[nodiscard]] std::uint64_t ignored_packets() const { return ignored_packets_; }

 private:
  struct Segment {
    Duration since;
    Record record;  // its `raw` is set from `bytes` when it is written
    std::string bytes;
  };

  [[nodiscard]] bool is_private(const Record& record) const;
  [[nodiscard]] bool was_recorded(const Segment& segment) const;
  bool hold(const Record& record);
  // Returns whether any are left.
  bool write_waiting(Duration least_age);

  Journal& journal_;
  const PortSet private_ports_;
  std::atomic<std::uint64_t> ignored_packets_ = 0;
  std::mutex mutex_;
  std::deque<Segment> waiting_;
  std::size_t waiting_bytes_ = 0;
  std::array<std::unordered_set<std::size_t>, 2> recorded_;  // the newer half, and the older
  Worker writing_;
};

}  // namespace canary
