#include "probe/native/holds.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "common/base/dns_question.hpp"
#include "probe/native/sockets.hpp"
#include "probe/native/web.hpp"

namespace canary {
namespace {

// Gateways forget a connection that is quiet, and so do listeners that do not know `held_path`.
constexpr int keep_alive_ms = 2000;
// For the first control to arrive, and a firewall to see its reply.
constexpr Duration round_trip = 300ms;

using Send = std::function<void(const std::string& name)>;

void keep(const Attempt& attempt, int connecting, int cue, const Send& send) {
  send(attempt.names.at(1));
  close(connecting);
  pollfd waiting{cue, POLLIN, 0};
  while (!attempt.has(Rest::idle) && !await_any({&waiting, 1}, keep_alive_ms))
    send(attempt.names.at(1));
  if (!await_cue(cue)) return;
  for (int tries = attempt.has(Transport::udp) ? 3 : 1; tries > 0; --tries) {
    send(attempt.host);
    std::this_thread::sleep_for(round_trip);
  }
  pause();
}

void hold(const Attempt& attempt, int connecting, int cue) {
  if (attempt.has(Transport::udp)) {
    DatagramSocket socket(attempt.address, attempt.port);
    return keep(attempt, connecting, cue,
                [&](const std::string& name) { socket.send(dns_question(name, "A", false)); });
  }
  const auto url = Url::parse(attempt.url);
  const auto proxy = proxy_for_scheme(url.scheme);
  if (attempt.has(Detour::proxy) && !proxy) return;
  auto stream =
      attempt.has(Detour::proxy) ? tunnel(*proxy, url) : dial(attempt.address, attempt.port);
  if (url.scheme == "https") stream.start_tls(url.host);
  keep(attempt, connecting, cue, [&](const std::string& name) {
    stream.write("GET " + url.path + name + " HTTP/1.1\r\nHost: " + url.authority + "\r\n\r\n");
  });
}

[[noreturn]] void be_holder(const Attempt& attempt, int connecting, int cue) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  try {
    hold(attempt, connecting, cue);
  } catch (...) {  // the listener tells whether it was held
    _exit(1);
  }
  _exit(0);
}

}  // namespace

Holds::Holds(const Check& check, int cue) {
  int ends[2];
  lacks_process_ = pipe2(ends, O_CLOEXEC) != 0;
  if (lacks_process_) return;
  for (const auto& attempt : check.attempts) {
    const pid_t process = fork();
    if (process == 0) be_holder(attempt, ends[1], cue);
    if (process > 0) processes_.push_back(process);
    lacks_process_ |= process < 0;
  }
  close(ends[1]);
  connecting_ = ends[0];
}

Holds::~Holds() {
  for (const pid_t process : processes_) {
    kill(process, SIGKILL);
    waitpid(process, nullptr, 0);
  }
  close(connecting_);
}

void Holds::await_connections(Duration limit) const {
  if (connecting_ < 0) return;
  pollfd waiting{connecting_, POLLIN, 0};
  await_any({&waiting, 1},
            static_cast<int>(std::max(begun_ + limit - boot_clock(), Duration()) / 1ms));
  std::this_thread::sleep_for(round_trip);
}

ProbeResult Holds::result() const {
  if (lacks_process_)
    return {.detail = "cannot start a process", .cause = UntestedCause::resources};
  return {.outcome = Outcome::sent, .detail = "used what was still open"};
}

bool await_cue(int cue) {
  char byte = 0;
  return read(cue, &byte, 1) == 1;
}

}  // namespace canary
