#include "probe/methods/hold.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "common/base/dns_question.hpp"
#include "probe/discovery/default_proxy.hpp"
#include "probe/methods/methods.hpp"
#include "probe/transport/proxy.hpp"
#include "probe/transport/sockets.hpp"

namespace canary {
namespace {

// Gateways forget a connection that is quiet.
constexpr int keep_alive_ms = 2000;
// Time for the first control to arrive, and for a firewall to see its reply.
constexpr Duration round_trip = 300ms;

using SendName = std::function<void(const std::string& name)>;

void keep_open(const HeldConnection& attempt, int connecting, int lock_pipe, const SendName& send) {
  send(attempt.keep_alive_name);
  close(connecting);
  pollfd waiting{lock_pipe, POLLIN, 0};
  while (attempt.mode != HoldMode::idle && !await_any({&waiting, 1}, keep_alive_ms))
    send(attempt.keep_alive_name);
  if (!await_lock(lock_pipe)) return;
  for (int tries = attempt.mode == HoldMode::udp ? 3 : 1; tries > 0; --tries) {
    send(attempt.host);
    std::this_thread::sleep_for(round_trip);
  }
  pause();
}

void hold(const HeldConnection& attempt, int connecting, int lock_pipe) {
  if (attempt.mode == HoldMode::udp) {
    DatagramSocket socket(attempt.address, attempt.port);
    return keep_open(attempt, connecting, lock_pipe,
                     [&](const std::string& name) { socket.send(dns_question(name, "A", false)); });
  }
  const auto url = Url::parse(attempt.url);
  const auto proxy = proxy_for_scheme(url.scheme);
  if (attempt.mode == HoldMode::proxy && !proxy) return;
  auto stream =
      attempt.mode == HoldMode::proxy ? tunnel(*proxy, url) : dial(attempt.address, attempt.port);
  if (url.scheme == "https") stream.start_tls(url.host);
  keep_open(attempt, connecting, lock_pipe, [&](const std::string& name) {
    stream.write("GET " + url.path + name + " HTTP/1.1\r\nHost: " + url.authority + "\r\n\r\n");
  });
}

[[noreturn]] void hold_in_child(const Attempt& attempt, int connecting, int lock_pipe) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  try {
    hold(std::get<HeldConnection>(attempt), connecting, lock_pipe);
  } catch (...) {  // the listener's records show whether the connection was held
    _exit(1);
  }
  _exit(0);
}

}  // namespace

HeldConnections::HeldConnections(const Check& check, int lock_pipe) {
  int ends[2];
  lacks_process_ = pipe2(ends, O_CLOEXEC) != 0;
  if (lacks_process_) return;
  for (const auto& attempt : check.attempts) {
    const pid_t process = fork();
    if (process == 0) hold_in_child(attempt, ends[1], lock_pipe);
    if (process > 0) processes_.push_back(process);
    lacks_process_ |= process < 0;
  }
  close(ends[1]);
  connecting_ = ends[0];
}

HeldConnections::~HeldConnections() {
  for (const pid_t process : processes_) {
    kill(process, SIGKILL);
    waitpid(process, nullptr, 0);
  }
  close(connecting_);
}

void HeldConnections::await_connections(Duration timeout) const {
  if (connecting_ < 0) return;
  pollfd waiting{connecting_, POLLIN, 0};
  await_any({&waiting, 1},
            static_cast<int>(std::max(started_ + timeout - boot_clock(), Duration()) / 1ms));
  std::this_thread::sleep_for(round_trip);
}

ProbeResult HeldConnections::result() const {
  if (lacks_process_)
    return {.detail = "cannot start a process", .cause = UntestedCause::resources};
  return {.outcome = Outcome::sent, .detail = "used what was still open"};
}

bool await_lock(int lock_pipe) {
  char byte = 0;
  return read(lock_pipe, &byte, 1) == 1;
}

// The scheduler gets this attempt only outside resident mode, where no lock can be signalled.
Jobs jobs_for(const HeldConnection& /*attempt*/) {
  return {Job{[](Duration /*timeout*/, const Reporter& /*report*/) {
    throw not_tried(UntestedCause::other, "no launcher has told of a lock");
  }}};
}

}  // namespace canary
