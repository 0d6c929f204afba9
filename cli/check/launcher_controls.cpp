#include "cli/check/launcher_controls.hpp"

#include <algorithm>

#include "common/base/dns_question.hpp"
#include "common/model/checks/payloads.hpp"
#include "common/net/sweeper.hpp"

namespace canary {

LauncherControls::LauncherControls(const std::vector<OutsideControl>& controls) {
  const SweepManner usual;
  const auto long_sweeps = std::ranges::count_if(controls, [&](const OutsideControl& control) {
    return control.attempt.method == Method::tcp_sweep &&
           control.attempt.ports.size() > usual.most_sockets;
  });
  // COMMAND inherits the limit on open files, so that is raised only where it must be.
  const auto sockets =
      long_sweeps == 0 ? usual.most_sockets : claim_sockets() / (long_sweeps + 1) + 1;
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

void LauncherControls::send(const Attempt& attempt, std::size_t most_sockets) {
  auto sweep = sweep_of(attempt);
  if (!sweep) return;
  auto& sending = sendings_.emplace_back();
  const SweepManner manner{.most_sockets = most_sockets,
                           .stop = stopping_.get_token(),
                           .on_all_begun = [&sending] { sending.begun.set_value(); }};
  try {
    sending.ended = std::async(std::launch::async,
                               [manner, sweep = std::move(*sweep)] { send_sweep(sweep, manner); });
  } catch (const std::system_error&) {
    sendings_.pop_back();  // there is no thread to be had
  }
}

void LauncherControls::await(Duration grace) {
  for (auto& sending : sendings_) sending.begun.get_future().wait();
  const auto until = std::chrono::steady_clock::now() + grace;
  for (auto& sending : sendings_) sending.ended.wait_until(until);
}

}  // namespace canary
