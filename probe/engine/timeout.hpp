#pragma once

#include <functional>

#include "common/base/time.hpp"
#include "probe/engine/attempt_result.hpp"
#include "probe/engine/waits.hpp"

// An attempt's timeout. It counts only the time that the process sleeps waiting for the network,
// so a slow or frozen sandbox is never mistaken for a blocked one. Any folder of the probe may
// include this. It uses SIGALRM, so a process has one timeout, and must have one thread.
namespace canary {

// What this process has used so far.
struct ProcessUsage {
  Duration cpu{};
  long sleeps = 0;
  long disk_faults = 0;
};

// Whether the process did nothing but wait between the two readings.
bool was_idle(const ProcessUsage& before, const ProcessUsage& after);

// Runs `work`, which may block without limit. When it has waited for `timeout`, or waits.hpp
// lets it stop sooner, `on_timeout` is
// called in a signal handler, and must end the process. Throws OutOfResources if the work was
// starved of CPU for so long that a peer may have given up on it.
void with_timeout(Duration timeout, void (*on_timeout)(), const std::function<void()>& work);

// Says what the attempt waits for from here on. At first that is an answer.
void wait_for(Awaited awaited);

Duration time_left();
void shorten_timeout(Duration at_most);

// How long to wait for an address where nothing is known to listen. It allows two SYNs, and ARP.
constexpr Duration guess_timeout = 3s;
// Shortens the timeout to that, until end_guessing() gives back the whole of it. Silence is a
// refusal from here on, even from a proxy.
void start_guessing();
bool is_guessing();
void end_guessing();
// The peer has accepted a connection, or given another sign of life.
void note_connection();

// Stops the clock for its lifetime, while the process waits for children with their own timeouts.
class TimeoutPause {
 public:
  TimeoutPause();
  ~TimeoutPause();
  TimeoutPause(const TimeoutPause&) = delete;
  TimeoutPause& operator=(const TimeoutPause&) = delete;

 private:
  Duration since_ = boot_clock();
};

// Applies to this process and its children. With zero, the default, a proxy that stays silent is
// taken to have refused.
void set_proxy_timeout(Duration timeout);
// Switches to the proxy timeout: a proxy has the request, and may be waiting for someone to approve
// it.
void use_proxy_timeout();
void use_normal_timeout();
// For `on_timeout`: true if a proxy still holds the request, and so has not refused it.
bool is_awaiting_proxy();
// The result in that case.
AttemptEnded held_by_proxy();

}  // namespace canary
