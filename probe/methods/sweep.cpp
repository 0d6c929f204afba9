#include <algorithm>

#include "common/model/checks/payloads.hpp"
#include "common/net/refusal.hpp"
#include "common/net/sweeper.hpp"
#include "probe/discovery/traffic_counters.hpp"
#include "probe/methods/methods.hpp"

namespace canary {
namespace {

constexpr Duration max_port_timeout = 3s;

void try_sweep(const Sweep& sweep, Duration timeout, const Reporter& report) {
  const auto [reach, detail, error] =
      send_sweep(sweep, {.timeout = std::min(timeout, max_port_timeout),
                         .max_sockets = raise_socket_limit(),
                         .payload_in_syn = true});
  switch (reach) {
    using enum SweepResult::Reach;
    case unsupported: throw NotApplicable{detail};
    case refused: return report(Outcome::blocked, detail);
    case receipt: return report(Outcome::receipt, detail);
    case sent: note_packet_sent_to(sweep.address); return report(Outcome::sent, detail);
    case not_tried: break;
  }
  note_packet_sent_to(sweep.address);
  if (error == 0 || is_out_of_resources(error)) throw OutOfResources{detail};
  throw not_tried(UntestedCause::system_error, detail);
}

template <typename Method>
Jobs sweep_jobs(const Method& attempt) {
  const auto run = [&attempt](Duration timeout, const Reporter& report) {
    report(Outcome::untested, "the sweep did not reach its end");
    try_sweep(sweep_of(attempt).value(), timeout, report);
  };
  const auto extra_time = max_port_timeout + 2 * sweeping_time(attempt.ports.size());
  return {Job{.run = run, .has_own_timeout = true, .extra_time = extra_time}};
}

}  // namespace

Jobs jobs_for(const TcpSweep& attempt) { return sweep_jobs(attempt); }
Jobs jobs_for(const UdpSweep& attempt) { return sweep_jobs(attempt); }
Jobs jobs_for(const SynSweep& attempt) { return sweep_jobs(attempt); }
Jobs jobs_for(const EchoRequest& attempt) { return sweep_jobs(attempt); }

}  // namespace canary
