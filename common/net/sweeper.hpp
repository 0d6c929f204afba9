#pragma once

#include <functional>
#include <stop_token>

#include "common/base/sweep.hpp"

// Sends sweeps, slowly enough not to fill a queue on the path. Only SweepProtocol::ip needs a
// privilege. A port that could not be tried is never reported as refused. A call blocks, and
// several threads may each send a sweep.
namespace canary {

struct SweepOptions {
  Duration timeout = 3s;          // for a port's answer; a long sweep waits less
  std::size_t max_sockets = 128;  // open at once
  bool payload_in_syn = false;    // each TCP port gets its payload in a SYN as well
  int datagram_rounds = 2;        // the kernel repeats no datagram, and the first may wait for ARP
  std::size_t tcp_rounds = 1;     // a port that has answered is left out of later ones
  Duration reply_timeout{};       // once a port has taken a connection, if it is longer
  // Asked every so often, once only answers are awaited. It is told whether any connection is open.
  std::function<bool(bool is_connected)> may_stop = [](bool) { return false; };
  std::function<void()> on_connection = [] {};
  std::stop_token stop;
  std::function<void()> on_all_started = [] {};  // only answers are still awaited
};

struct SweepResult {
  // In rising order. The result of a sweep is the highest among its ports.
  enum class Reach : std::uint8_t { unsupported, refused, sent, not_tried, receipt };

  Reach reach = Reach::refused;
  std::string detail = "no port answered";
  int error = 0;  // the errno for which it was not tried, if there was one
};

SweepResult send_sweep(const Sweep& sweep, const SweepOptions& options);

// Raises this process's limit on open files as far as it may, and returns how many sweeps may use.
std::size_t raise_socket_limit();

}  // namespace canary
