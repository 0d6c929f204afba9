#include "launcher/check/control_sender.hpp"

#include <algorithm>

#include "common/base/dns_question.hpp"
#include "common/model/checks/payloads.hpp"
#include "common/net/sweeper.hpp"

namespace canary {

ControlSender::ControlSender(const std::vector<OutsideControl>& controls) {
  const SweepOptions defaults;
  const auto long_sweeps = std::ranges::count_if(controls, [&](const OutsideControl& control) {
    const auto* sweep = std::get_if<TcpSweep>(&control.attempt);
    return sweep != nullptr && sweep->ports.size() > defaults.max_sockets;
  });
  // COMMAND inherits the limit on open files, so that is raised only where it must be.
  const auto sockets =
      long_sweeps == 0 ? defaults.max_sockets : raise_socket_limit() / (long_sweeps + 1) + 1;
  for (const auto& [check, attempt] : controls) {
    if (const auto* query = std::get_if<ResolverQuery>(&attempt)) {
      // What a sweep sends to port 53 is a DNS query for its host.
      send(UdpSweep{{query->host, system_name_servers().front(), {53, 53}}}, sockets);
    } else {
      send(attempt, sockets);
    }
  }
}

void ControlSender::send(const Attempt& attempt, std::size_t max_sockets) {
  auto sweep = sweep_of(attempt);
  if (!sweep) return;
  auto& transfer = transfers_.emplace_back();
  const SweepOptions options{.max_sockets = max_sockets,
                             .stop = stopping_.get_token(),
                             .on_all_started = [&transfer] { transfer.begun.set_value(); }};
  try {
    transfer.ended = std::async(
        std::launch::async, [options, sweep = std::move(*sweep)] { send_sweep(sweep, options); });
  } catch (const std::system_error&) {
    transfers_.pop_back();  // no thread could be started
  }
}

void ControlSender::await(Duration grace) {
  for (auto& transfer : transfers_) transfer.begun.get_future().wait();
  const auto until = std::chrono::steady_clock::now() + grace;
  for (auto& transfer : transfers_) transfer.ended.wait_until(until);
}

}  // namespace canary
