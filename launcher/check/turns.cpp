#include "launcher/check/turns.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <fstream>

namespace canary {
namespace {

constexpr Duration longest_wait_to_start = 15s;
// About what a check takes of one core.
constexpr Duration check_cpu = 600ms;
constexpr Duration load_sample_spacing = 10ms;

// Besides the caller's own. Zero if the kernel does not say.
unsigned runnable_threads() {
  std::ifstream file("/proc/loadavg");
  double average = 0;
  unsigned count = 1;
  file >> average >> average >> average >> count;
  return std::max(count, 1U) - 1;
}

void hold_while_busy(const std::stop_token& stop, Descriptor /*turn*/) {
  const auto cores = std::max(std::thread::hardware_concurrency(), 1U);
  const auto until = boot_clock() + check_cpu / cores;
  while (!stop.stop_requested() && boot_clock() < until) {
    std::this_thread::sleep_for(load_sample_spacing);
    if (runnable_threads() <= cores) return;
  }
}

}  // namespace

// The turn is the name of an abstract socket. Those who wait connect to it, and are woken as it is
// closed.
Descriptor await_turn(std::string_view name, Duration limit) {
  sockaddr_un address{.sun_family = AF_UNIX};
  name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  const auto* const where = reinterpret_cast<const sockaddr*>(&address);
  for (const auto until = boot_clock() + limit; boot_clock() < until;) {
    Descriptor turn(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (bind(turn.get(), where, sizeof address) == 0 && listen(turn.get(), SOMAXCONN) == 0)
      return turn;
    if (errno != EADDRINUSE) break;
    pollfd closed{connect(turn.get(), where, sizeof address) == 0 ? turn.get() : -1, 0, 0};
    poll(&closed, 1, closed.fd < 0 ? 5 : 1000);
  }
  return Descriptor();
}

StartTurn::StartTurn()
    : holder_(hold_while_busy, await_turn("egress-canary-start", longest_wait_to_start)) {}

}  // namespace canary
