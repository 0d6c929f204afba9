#pragma once

#include <deque>
#include <optional>
#include <utility>

#include "listener/shipper.hpp"
#include "tests/unit/support/memory_disk.hpp"

// A listener node with its disk in memory, for the simulation. For one thread.
namespace canary::simulation {

// A listener with the real journal, heartbeats and shipper. Its sockets are a queue.
class Node {
 public:
  Node(std::string name, std::vector<Endpoint> endpoints, const Time& now,
       ShipmentTransport courier)
      : name(std::move(name)),
        endpoints(std::move(endpoints)),
        now_(now),
        courier_(std::move(courier)) {}

  [[nodiscard]] bool up() const { return process_.has_value(); }

  void start() {
    process_.emplace(*this);
    ship();
  }

  void crash() {
    process_.reset();
    queue_.clear();
  }

  void stop() {
    ship();
    process_->heartbeats.stop([] {});
    process_->journal.sync();
    while (ship()) {
    }
    crash();
  }

  // Into the kernel, which may drop it. `answered` is called if it is ever recorded.
  void receive(std::string payload, std::function<void()> answered) {
    if (dropping) {
      dropped_ = true;
    } else {
      queue_.emplace_back(std::move(payload), std::move(answered));
    }
  }

  void tick(bool beat_due) {
    if (!up() || frozen) return;
    if (!lagging) read_queue();
    if (beat_due || std::exchange(barrier_due_, false)) process_->heartbeats.beat();
    if (beat_due) process_->journal.sync();
    ship(beat_due);
  }

  const std::string name;
  const std::vector<Endpoint> endpoints;
  MemoryDisk disk;
  Duration skew{};
  bool frozen = false;
  bool lagging = false;  // it reads its sockets only to drain them
  bool dropping = false;

 private:
  struct Process {
    explicit Process(Node& node)
        : journal(node.disk, roomy_quota),
          heartbeats(
              journal, [&node](bool drain) { return node.sweep(drain); },
              [&node] { return node.now_.time_since_epoch(); }),
          shipper(journal, node.disk, heartbeats, {{}, node.endpoints}, node.courier_) {}
    Journal journal;
    HeartbeatSender heartbeats;
    Shipper shipper;
  };

  void read_queue() {
    for (const auto& [payload, answered] : std::exchange(queue_, {})) {
      const Record record{.kind = RecordKind::udp, .time = now_ + skew, .raw = payload};
      if (process_->journal.append({&record, 1})) answered();
    }
  }

  std::vector<Loss> sweep(bool drain) {
    if (drain) read_queue();
    if (!std::exchange(dropped_, false)) return {};
    return {{"dropped", {}}};
  }

  bool ship(bool even_if_empty = true) {
    try {
      const auto progress = process_->shipper.ship(even_if_empty);
      barrier_due_ |= progress.new_barrier;
      return progress.shipped_records;
    } catch (const std::runtime_error&) {
      return false;
    }
  }

  const Time& now_;
  ShipmentTransport courier_;
  std::optional<Process> process_;
  std::deque<std::pair<std::string, std::function<void()>>> queue_;
  bool dropped_ = false;
  bool barrier_due_ = false;
};

}  // namespace canary::simulation
