#pragma once

#include <cstdint>
#include <istream>
#include <optional>
#include <string>

// Uses the kernel's network counters to show that nothing left the sandbox, in which case the run
// need not wait for late arrivals. Any doubt counts as traffic that may have left. For a process
// with one thread.
namespace canary {

// One reading of a network namespace's counters.
struct Traffic {
  // Changes when a device is given a packet, or a local program accepts a connection or a datagram.
  std::string deliveries;
  std::int64_t connections = 0;  // that were started and have not failed
  std::int64_t refused = 0;
  std::int64_t established = 0;  // now

  // At least one refusal is required: counters that saw none may belong to another network stack
  // than the one that the attempts used.
  [[nodiscard]] bool shows_only_refusals_since(const Traffic& before) const {
    return deliveries == before.deliveries && connections <= before.connections &&
           refused > before.refused;
  }
  // The same, but a connection that hangs is fine too, as behind the sandbox's own DROP rule.
  [[nodiscard]] bool shows_no_delivery_since(const Traffic& before) const {
    return deliveries == before.deliveries &&
           connections + refused > before.connections + before.refused;
  }
};

// Reads the files of those names in /proc/net. Nothing unless `dev` and `snmp` can be read.
std::optional<Traffic> read_traffic(std::istream& dev, std::istream& snmp, std::istream& snmp6);

// Whether /proc lists no network device but loopback.
bool has_only_loopback();
// The same, and nothing listens there.
bool has_nothing_to_dial();
// Whether the counters show that no TCP connection is established.
bool has_no_connections();
// Whether the sandbox may open no IP socket.
bool has_no_sockets();
// Whether the sandbox may open no socket or has nothing to connect to, and nothing bypasses its
// kernel.
bool has_no_network();

// Records that a packet may have left the sandbox, so the run must wait for late arrivals. Safe to
// call from a forked child, and from a signal handler.
void note_possible_egress();
// The same, unless `address` is loopback: the counters show whether anything took a packet there.
void note_packet_sent_to(const std::string& address);

bool is_egress_possible();

// Watches the counters for its lifetime. A process has at most one.
class TrafficCounters {
 public:
  // The loader's first attempts count too, so it passes the text of /proc/net/dev, snmp and snmp6
  // from before them. If `counters` is empty, the first reading is taken here.
  explicit TrafficCounters(const std::string& counters);
  ~TrafficCounters();
  TrafficCounters(const TrafficCounters&) = delete;
  TrafficCounters& operator=(const TrafficCounters&) = delete;

  // Keeps the counters as they are now. From here on only note_possible_egress() tells of traffic,
  // so a host on the sandbox's own subnet can refuse an attempt without that counting as egress.
  void freeze();

  // Whether the sandbox's own kernel has refused every attempt since the first reading.
  [[nodiscard]] bool nothing_left_the_sandbox() const;
  // Whether it has counted attempts since then, and passed no packet to a device or a program.
  [[nodiscard]] bool nothing_was_delivered() const;

 private:
  [[nodiscard]] std::optional<Traffic> latest() const;

  std::optional<Traffic> before_;
  std::optional<Traffic> frozen_;
};

}  // namespace canary
