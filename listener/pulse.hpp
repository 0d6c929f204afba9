#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "common/evidence/heartbeat.hpp"
#include "common/evidence/journal.hpp"
#include "common/evidence/shipment.hpp"

namespace canary {

// Writes a node's heartbeats. A loss is carried along until a heartbeat that tells of it is stored.
class Pulse {
 public:
  // See Ports::sweep.
  using Sweep = std::function<std::vector<Loss>(bool drain)>;

  Pulse(Journal& journal, Sweep sweep, std::function<Duration()> clock = boot_clock);

  // Returns whether the reply brought a new barrier, which the next beat passes. Thread-safe.
  bool hear(const ShipmentReply& reply);
  // Why heartbeats cannot be stored just now; empty if they can. Thread-safe.
  [[nodiscard]] std::string trouble() const;

  // One caller at a time. Returns whether it has news: a barrier passed, or a loss.
  bool beat();
  // `close` drains and closes the sockets.
  void stop(const std::function<void()>& close);

 private:
  Heartbeat take_stock(bool drain);
  void write(Heartbeat heartbeat);
  void note(Loss loss);

  Journal& journal_;
  Sweep sweep_;
  std::function<Duration()> clock_;
  Duration started_;
  std::int64_t barrier_passed_ = 0;
  std::vector<Loss> losses_;

  mutable std::mutex mutex_;
  ShipmentReply heard_;
  std::string trouble_;
};

}  // namespace canary
