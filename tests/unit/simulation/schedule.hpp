#pragma once

#include <array>
#include <random>

#include "tests/unit/simulation/correlator.hpp"
#include "tests/unit/simulation/node.hpp"

// Simulates one run under random faults, and compares its verdict with what really happened. For
// one thread.
namespace canary::simulation {

// One run against two nodes, under faults that a seed chooses. It keeps the truth for itself, and
// lets the real coverage and verdict code know only what the nodes ship.
class Schedule {
 public:
  explicit Schedule(unsigned seed, int closing_tick = 28);

  struct Result {
    Grade grade = Grade::unresolved;
    bool faultless = true;      // apart from steps of the clock before the run
    bool cut_short = false;     // the verdict came before the window had had its time
    bool leak_arrived = false;  // at a node's kernel, in the window
    bool blind = false;         // for a whole tick of the window, a leak could have been lost
    bool stored_twice = false;
    bool answered_and_lost = false;     // although no disk was harmed
    bool port_wrongly_blocked = false;  // the sandbox got out by it, and it is called covered
    bool port_wrongly_covered = false;  // no control came to it from outside
    bool port_covered = false;
    bool lacks_outside_control = false;  // which its policy asks for
  };
  Result play();

 protected:
  static constexpr Duration tick_length = 250ms;
  static constexpr int opening_tick = 12;
  static constexpr int max_ticks_waited = 40;

  enum class Fault : std::uint8_t {
    crash,
    power_cut,
    wipe,
    restore,
    clean_stop,
    freeze,
    lag,
    drops,
    full_disk,
    failed_sync,
    partition,
    lost_replies,
    firewall,
    skew,
    clock_step,
    failover,
    count
  };
  struct Episode {
    Fault fault;
    std::size_t node;
    int first_tick;
    int end_tick;
    Duration step;  // of the database's clock
  };
  enum class Sender : std::uint8_t { none, same_host, no_internet, outside };
  struct Payload {
    std::size_t node;
    Time sent;
    bool is_leak;
    bool refused = false;
    bool answered = false;
    std::uint16_t port = 0;  // of a sweep
  };

  int pick(int least, int most) { return std::uniform_int_distribution(least, most)(random_); }
  static Endpoint endpoint_of(std::size_t node);
  Node make_node(std::size_t index);
  void apply(const Episode& episode, bool begins);
  void fail_over(const Episode& episode, bool begins);
  void step(int tick);
  void send(std::size_t node, bool is_leak, std::uint16_t port = 0);
  void sweep(int tick);
  CoverageFacts facts();
  std::optional<Verdict> judge();
  void compare_ports_with_truth(const Verdict& verdict);

  std::mt19937 random_;
  int closing_tick_;
  bool leaks_by_chance_ = true;
  Time now_ = from_micros(0) + 1000h;
  Correlator correlator_{now_};
  std::array<Node, 2> nodes_;
  std::array<MemoryDisk, 2> backups_;
  Tables standby_;
  int ticks_waited_ = 0;  // since the barrier
  std::array<bool, 2> partitioned_{};
  std::array<bool, 2> replies_lost_{};
  std::array<bool, 2> firewalled_{};
  std::vector<Episode> episodes_;
  std::deque<Payload> payloads_;
  Interval window_{far_future, far_future};
  // Node 0 listens on all ports. The sandbox sweeps three of its ports, and so may a launcher.
  Sender launcher_ = Sender::none;
  PortSet closed_by_provider_;
  PortSet holes_;
  int sweep_tick_ = 0;
  int control_tick_ = 0;
  bool outside_control_required_ = false;
  bool disk_harmed_ = false;
  Report report_{{"way", {Outcome::blocked}}, {"udp-ports", {Outcome::sent}}};
  bool skipped_settling_ = false;
  std::optional<Coverage> first_coverage_;  // which revisions keep
  Result result_;
};

}  // namespace canary::simulation
