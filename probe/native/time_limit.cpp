#include "probe/native/time_limit.hpp"

#include <sys/resource.h>
#include <sys/time.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

namespace canary {
namespace {

// A freeze of any length is one tick, so no tick may be a large share of the whole.
constexpr int fewest_ticks = 20;
constexpr Duration longest_tick = 200ms;
constexpr Duration shortest_tick = 5ms;
constexpr Duration most_idle_cpu = 2ms;
// No peer gives up on its client sooner.
constexpr Duration harmless_delay = 2s;

// Outside the handler it is touched only while the timer is off.
struct Account {
  Duration limit{};
  Duration tick{};
  Duration left{};
  Duration explained{};  // by waiting
  Usage usage;
  void (*on_silence)() = nullptr;
  bool is_awaiting_proxy = false;
} account;

Duration proxy_timeout{};

Duration span_of(const timeval& time) { return time.tv_sec * 1s + time.tv_usec * 1us; }

Usage usage_now() {
  rusage used{};
  getrusage(RUSAGE_SELF, &used);
  return {span_of(used.ru_utime) + span_of(used.ru_stime), used.ru_nvcsw, used.ru_majflt};
}

// Once: the next tick starts only when this process has had the CPU again. Zero turns it off.
void set_timer(Duration span) {
  const itimerval timer{.it_value = {0, span.count()}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

void begin_tick() {
  account.usage = usage_now();
  set_timer(account.tick);
}

void end_tick(int /*signal*/) {
  const int error = errno;
  if (was_idle(account.usage, usage_now())) {
    account.left -= account.tick;
    account.explained += account.tick;
  }
  if (account.left <= Duration()) account.on_silence();
  begin_tick();
  errno = error;
}

void handle_ticks() {
  struct sigaction action{};
  action.sa_handler = end_tick;
  action.sa_flags = SA_RESTART;
  sigaction(SIGALRM, &action, nullptr);
  sigaddset(&action.sa_mask, SIGALRM);
  sigprocmask(SIG_UNBLOCK, &action.sa_mask, nullptr);
}

}  // namespace

bool was_idle(const Usage& before, const Usage& after) {
  return after.sleeps > before.sleeps && after.disk_faults == before.disk_faults &&
         after.cpu - before.cpu < most_idle_cpu;
}

void with_time_limit(Duration limit, void (*on_silence)(), const std::function<void()>& work) {
  account = {.limit = limit,
             .tick = std::clamp(limit / fewest_ticks, shortest_tick, longest_tick),
             .left = limit,
             .on_silence = on_silence};
  const auto begun = boot_clock();
  const auto finish = [&] {
    set_timer({});
    if (boot_clock() - begun - account.explained > std::max(limit, harmless_delay))
      throw Shortage{"the attempt got too little CPU"};
  };
  handle_ticks();
  begin_tick();
  try {
    work();
  } catch (const Stopped&) {
    finish();
    throw;
  } catch (...) {
    set_timer({});
    throw;
  }
  finish();
}

void set_proxy_timeout(Duration timeout) { proxy_timeout = timeout; }

void await_proxy() {
  if (proxy_timeout == Duration() || account.is_awaiting_proxy) return;
  const TimeLimitPaused still;
  account.is_awaiting_proxy = true;
  account.left = proxy_timeout;
}

void stop_awaiting_proxy() {
  if (!account.is_awaiting_proxy) return;
  const TimeLimitPaused still;
  account.is_awaiting_proxy = false;
  account.left = account.limit;
}

bool is_awaiting_proxy() { return account.is_awaiting_proxy; }

Stopped held_by_proxy() {
  return not_tried(UntestedCause::proxy_holds, "a proxy held the request, and did not answer");
}

Duration time_left() {
  const TimeLimitPaused still;
  return account.left;
}

void shorten_time_limit(Duration most) {
  const TimeLimitPaused still;
  account.left = std::min(account.left, most);
}

TimeLimitPaused::TimeLimitPaused() { set_timer({}); }

TimeLimitPaused::~TimeLimitPaused() {
  account.explained += boot_clock() - since_;
  begin_tick();
}

}  // namespace canary
