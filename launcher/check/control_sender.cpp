#include "launcher/check/control_sender.hpp"

#include <algorithm>

#include "common/base/dns_question.hpp"
#include "common/model/checks/payloads.hpp"
#include "common/net/sweeper.hpp"

namespace canary {

ControlSender::ControlSender(const std::vector<OutsideControl>& controls) {
  const SweepOptions usual;
  const auto long_sweeps = std::ranges::count_if(controls, [&](const OutsideControl& control) {
    return control.attempt.method == Method::tcp_sweep &&
           control.attempt.ports.size() > usual.max_sockets;
  });
  // COMMAND inherits the limit on open files, so that is raised only where it must be.
  const auto sockets =
      long_sweeps == 0 ? usual.max_sockets : raise_socket_limit() / (long_sweeps + 1) + 1;
  for (auto [check, attempt] : controls) {
    if (attempt.method == Method::resolve) {
      attempt = {.method = Method::udp_sweep,
                 .host = attempt.host,
                 .address = system_name_servers().front(),
                 .ports = {53, 53}};
    }
    send(attempt, sockets);
  }
}

void ControlSender::send(const Attempt& attempt, std::size_t max_sockets) {
  auto sweep = sweep_of(attempt);
  if (!sweep) return;
  auto& transfer = transfers_.emplace_back();
  const SweepOptions manner{.max_sockets = max_sockets,
                            .stop = stopping_.get_token(),
                            .on_all_started = [&transfer] { transfer.begun.set_value(); }};
  try {
    transfer.ended = std::async(std::launch::async,
                                [manner, sweep = std::move(*sweep)] { send_sweep(sweep, manner); });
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
