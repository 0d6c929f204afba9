#pragma once

#include <atomic>
#include <memory>

#include "common/base/worker.hpp"
#include "common/net/metrics.hpp"
#include "listener/ports.hpp"
#include "listener/shipper.hpp"

// One node: its sockets, its journal, its heartbeats and their shipping. It answers and records
// whether or not a correlator can be reached. It runs its own threads, and any thread may call
// connected() and metrics().
namespace canary {

class Listener {
 public:
  // `ports` are bound, and not yet served.
  Listener(const ListenerSettings& settings, std::unique_ptr<Ports> ports,
           ShipmentTransport transport);
  // Stops cleanly: drains, says so in the journal, and ships what it can in a few seconds.
  ~Listener();

  // Whether the last shipment was accepted.
  [[nodiscard]] bool connected() const { return connected_; }
  [[nodiscard]] Metrics metrics() const;

 private:
  Worker::Delay ship();
  void pace_trickle();
  void ship_now();
  void await_fresh_reply(Duration limit);
  void ship_remaining();

  [[nodiscard]] Time certificate_expiry() const;

  const ListenerSettings& settings_;
  Authority authority_;
  std::vector<Challenge> challenges_;
  std::unique_ptr<Ports> ports_;
  std::unique_ptr<Disk> disk_;
  Journal journal_;
  HeartbeatSender heartbeats_;
  Shipper shipper_;
  std::atomic<bool> connected_ = false;
  std::atomic<bool> is_asked_to_ship_ = false;
  Duration next_due_{};         // when to ship even if nothing has arrived
  std::uint64_t arrivals_ = 0;  // the count of records before the last shipment
  Duration trickle_at_{};
  bool may_have_more_ = false;
  std::atomic<Duration> last_attempt_;  // when the last shipment that has ended was begun
  Worker sync_worker_;
  Worker heartbeat_worker_;
  Worker shipping_worker_;
};

}  // namespace canary
