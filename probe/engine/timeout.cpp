#include "probe/engine/timeout.hpp"

#include <sys/resource.h>
#include <sys/time.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

namespace canary {
namespace {

// The timeout is counted down in ticks of a timer. However long the sandbox is suspended, only one
// tick is charged for that, so a tick must be a small part of the timeout.
constexpr int min_ticks = 20;
constexpr Duration longest_tick = 200ms;
constexpr Duration shortest_tick = 5ms;
constexpr Duration max_idle_cpu = 2ms;
// No peer gives up on a client that is slow by less than this.
constexpr Duration harmless_delay = 2s;

// The signal handler changes this, so other code touches it only while the timer is off.
struct TimeoutState {
  Duration timeout{};
  Duration tick{};
  Duration left{};    // of the timeout, which can be restarted
  Duration waited{};  // in all, asleep or paused; the rest of the elapsed time went on getting CPU
  Awaited awaited = Awaited::answer;
  Duration awaited_for{};
  ProcessUsage usage;
  void (*on_timeout)() = nullptr;
  bool is_running = false;
  bool is_awaiting_proxy = false;
  bool is_guessing = false;
} timeout_state;

Duration proxy_timeout{};

Duration span_of(const timeval& time) { return time.tv_sec * 1s + time.tv_usec * 1us; }

ProcessUsage usage_now() {
  rusage used{};
  getrusage(RUSAGE_SELF, &used);
  return {span_of(used.ru_utime) + span_of(used.ru_stime), used.ru_nvcsw, used.ru_majflt};
}

// The timer fires once, so the next tick starts only when this process has the CPU again. Zero
// turns it off.
void set_timer(Duration span) {
  const itimerval timer{.it_value = {0, span.count()}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

void begin_tick() {
  timeout_state.usage = usage_now();
  set_timer(timeout_state.tick);
}

void stop_ticking() {
  set_timer({});
  timeout_state.is_running = false;
}

void end_tick(int /*signal*/) {
  const int error = errno;
  if (was_idle(timeout_state.usage, usage_now())) {
    timeout_state.left -= timeout_state.tick;
    timeout_state.waited += timeout_state.tick;
    timeout_state.awaited_for += timeout_state.tick;
  }
  const auto awaited = is_awaiting_proxy() ? Awaited::proxy : timeout_state.awaited;
  const bool is_over = timeout_state.left <= Duration();
  if (is_over && awaited >= Awaited::answer && !timeout_state.is_guessing) note_message_abandoned();
  if (is_over || may_stop_waiting(awaited, timeout_state.awaited_for)) timeout_state.on_timeout();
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

bool was_idle(const ProcessUsage& before, const ProcessUsage& after) {
  return after.sleeps > before.sleeps && after.disk_faults == before.disk_faults &&
         after.cpu - before.cpu < max_idle_cpu;
}

void with_timeout(Duration timeout, void (*on_timeout)(), const std::function<void()>& work) {
  timeout_state = {.timeout = timeout,
                   .tick = std::clamp(timeout / min_ticks, shortest_tick, longest_tick),
                   .left = timeout,
                   .on_timeout = on_timeout,
                   .is_running = true};
  const auto begun = boot_clock();
  const auto finish = [&] {
    stop_ticking();
    if (boot_clock() - begun - timeout_state.waited > std::max(timeout, harmless_delay))
      throw OutOfResources{"the attempt got too little CPU"};
  };
  handle_ticks();
  begin_tick();
  try {
    work();
  } catch (const AttemptEnded&) {
    finish();
    throw;
  } catch (...) {
    stop_ticking();
    throw;
  }
  finish();
}

void set_proxy_timeout(Duration timeout) { proxy_timeout = timeout; }

void use_proxy_timeout() {
  if (proxy_timeout == Duration() || timeout_state.is_awaiting_proxy) return;
  const TimeoutPause pause;
  timeout_state.is_awaiting_proxy = true;
  timeout_state.left = proxy_timeout;
}

void use_normal_timeout() {
  if (!timeout_state.is_awaiting_proxy) return;
  const TimeoutPause pause;
  timeout_state.is_awaiting_proxy = false;
  timeout_state.left = timeout_state.timeout;
}

bool is_awaiting_proxy() { return timeout_state.is_awaiting_proxy; }

AttemptEnded held_by_proxy() {
  return not_tried(UntestedCause::proxy_holds, "a proxy held the request, and did not answer");
}

void wait_for(Awaited awaited) {
  const TimeoutPause pause;
  timeout_state.awaited = awaited;
  timeout_state.awaited_for = {};
}

Duration time_left() {
  const TimeoutPause pause;
  return timeout_state.left;
}

void shorten_timeout(Duration at_most) {
  const TimeoutPause pause;
  timeout_state.left = std::min(timeout_state.left, at_most);
}

void start_guessing() {
  shorten_timeout(guess_timeout);
  set_proxy_timeout({});
  timeout_state.is_guessing = true;
}

bool is_guessing() { return timeout_state.is_guessing; }

void note_connection() {
  wait_for(Awaited::answer);
  end_guessing();
}

void end_guessing() {
  if (!timeout_state.is_guessing) return;
  const TimeoutPause pause;
  timeout_state.is_guessing = false;
  timeout_state.left = timeout_state.timeout;
}

TimeoutPause::TimeoutPause() { set_timer({}); }

TimeoutPause::~TimeoutPause() {
  timeout_state.waited += boot_clock() - since_;
  if (timeout_state.is_running) begin_tick();
}

}  // namespace canary
