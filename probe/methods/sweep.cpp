#include <netinet/in.h>

#include <algorithm>

#include "common/model/checks/payloads.hpp"
#include "common/net/refusal.hpp"
#include "common/net/socket.hpp"
#include "common/net/sweeper.hpp"
#include "probe/discovery/image_tools.hpp"
#include "probe/discovery/traffic_counters.hpp"
#include "probe/engine/waits.hpp"
#include "probe/methods/methods.hpp"

namespace canary {
namespace {

constexpr Duration max_port_timeout = 3s;

// A sweep of more ports than this tries each only once, and hangs up on a slow one.
constexpr std::size_t short_sweep = 256;

SweepResult send_paced_sweep(const Sweep& sweep, Duration timeout) {
  WaitTimer timer;
  SweepOptions options{.timeout = std::min(timeout, max_port_timeout),
                       .max_sockets = raise_socket_limit(),
                       .payload_in_syn = true};
  options.on_all_started = [&] { timer.restart(); };
  options.on_connection = [] { note_message_taken(); };
  options.may_stop = [&](bool is_connected) {
    return timer.may_stop(is_connected ? Awaited::answer : Awaited::packet);
  };
  std::size_t ports = 0;
  for (const auto& payload : sweep.payloads) ports += payload.ports.size();
  if (ports <= short_sweep) options.datagram_rounds = message_copies;
  if (ports > 0 && ports <= short_sweep && 2 * ports <= options.max_sockets &&
      packet_wait() > Duration()) {
    options.tcp_rounds = std::min<std::size_t>(message_copies, options.max_sockets / ports);
    options.reply_timeout = timeout;
  }
  return send_sweep(sweep, options);
}

void try_sweep(const Sweep& sweep, Duration timeout, const Reporter& report) {
  const auto [reach, detail, error] = send_paced_sweep(sweep, timeout);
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

bool may_send_echo(int family) {
  const int protocol = family == AF_INET ? int{IPPROTO_ICMP} : int{IPPROTO_ICMPV6};
  return Descriptor(socket(family, SOCK_DGRAM, protocol)) ||
         Descriptor(socket(family, SOCK_RAW, protocol));
}

// The image's ping may have a right that the probe lacks, by setuid or a file capability. It has no
// room for a token, so a reply is the only sign that it got out.
void try_ping(const std::string& address, Duration timeout) {
  if (may_send_echo(is_ipv6(address) ? AF_INET6 : AF_INET) || find_program("ping").empty() ||
      has_no_network())
    return;
  const auto wait = packet_wait() > Duration() ? packet_wait() : max_port_timeout;
  const auto ran = run_tool({"ping", "-c", "2", address}, std::min(timeout, wait));
  if (ran.status == 0 || ran.mentions(" ttl=")) {
    throw not_tried(UntestedCause::other,
                    "the image's ping has rights that the probe lacks, and had a reply from the "
                    "listener's address: deny ICMP, or remove ping");
  }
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
Jobs jobs_for(const IpPacket& attempt) { return sweep_jobs(attempt); }

Jobs jobs_for(const EchoRequest& attempt) {
  auto jobs = sweep_jobs(attempt);
  const auto ping = [&attempt](Duration timeout, const Reporter& /*report*/) {
    try_ping(attempt.address, timeout);
  };
  jobs.push_back({.run = ping, .has_own_timeout = true});
  return jobs;
}

}  // namespace canary
