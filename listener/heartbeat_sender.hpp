#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "common/evidence/heartbeat.hpp"
#include "common/evidence/journal.hpp"
#include "common/evidence/shipment.hpp"

// Writes a node's heartbeats into its journal, from which they are shipped. A loss is kept until a
// heartbeat that reports it has been stored. One thread at a time may call beat() and stop(); the
// rest is thread-safe.
namespace canary {

class HeartbeatSender {
 public:
  // See Ports::collect_losses.
  using LossCollector = std::function<std::vector<Loss>(bool drain)>;

  HeartbeatSender(Journal& journal, LossCollector collect_losses,
                  std::function<Duration()> clock = boot_clock);

  // Returns whether the reply brought a new barrier, which the next beat passes. Thread-safe.
  bool note_reply(const ShipmentReply& reply);
  // Why heartbeats cannot be stored just now; empty if they can. Thread-safe.
  [[nodiscard]] std::string trouble() const;

  // Writes one heartbeat. Returns whether to ship it at once: it passed a barrier or has a loss.
  bool beat();
  // `close` drains and closes the sockets.
  void stop(const std::function<void()>& close);

 private:
  Heartbeat prepare(bool drain);
  void write(Heartbeat heartbeat);
  void note(Loss loss);

  Journal& journal_;
  LossCollector collect_losses_;
  std::function<Duration()> clock_;
  Duration started_;
  std::int64_t barrier_passed_ = 0;
  std::vector<Loss> losses_;

  mutable std::mutex mutex_;
  ShipmentReply last_reply_;
  std::string trouble_;
};

}  // namespace canary
