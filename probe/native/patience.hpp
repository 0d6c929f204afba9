#pragma once

#include <functional>

#include "common/base/time.hpp"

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
// in a signal handler, and must end the process. Throws Cramped if the work was held up for so long
// that a peer may have given up on it.
void with_patience(Duration patience, void (*on_silence)(), const std::function<void()>& work);

Duration patience_left();
void shorten_patience(Duration most);

// While one lives, no time counts: the process waits for children that have limits of their own.
class PatienceSuspended {
 public:
  PatienceSuspended();
  ~PatienceSuspended();
  PatienceSuspended(const PatienceSuspended&) = delete;
  PatienceSuspended& operator=(const PatienceSuspended&) = delete;

 private:
  Duration since_ = boot_clock();
};

}  // namespace canary
