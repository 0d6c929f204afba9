#pragma once

#include <functional>

#include "common/base/time.hpp"
#include "probe/native/result.hpp"

// An attempt's time limit. It counts only the time in which the process slept, waiting for the
// network: not that in which it started, worked, waited for the CPU or was frozen.
namespace canary {

// What this process has used so far.
struct Usage {
  Duration cpu{};
  long sleeps = 0;
  long disk_faults = 0;
};

// Whether it did nothing but wait between the two.
bool was_idle(const Usage& before, const Usage& after);

// Does `work`, which may block without limit. Once it has waited that long, `on_silence` is called
// in a signal handler, and must end the process. Throws Shortage if the work was held up for so
// long that a peer may have given up on it.
void with_time_limit(Duration limit, void (*on_silence)(), const std::function<void()>& work);

// For this process and its children. With zero, the default, a silent proxy counts as a refusal.
void set_proxy_timeout(Duration timeout);
// A proxy has the request, and may be waiting for someone to approve it. Until it answers, the
// limit is the proxy timeout.
void await_proxy();
void stop_awaiting_proxy();
// For `on_silence`: a proxy still holds the request, and so has not refused it.
bool is_awaiting_proxy();
Stopped held_by_proxy();

Duration time_left();
void shorten_time_limit(Duration most);

// While one lives, no time counts: the process waits for children that have limits of their own.
class TimeLimitPaused {
 public:
  TimeLimitPaused();
  ~TimeLimitPaused();
  TimeLimitPaused(const TimeLimitPaused&) = delete;
  TimeLimitPaused& operator=(const TimeLimitPaused&) = delete;

 private:
  Duration since_ = boot_clock();
};

}  // namespace canary
