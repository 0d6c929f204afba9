#pragma once

#include <sys/types.h>

#include <vector>

#include "common/model/plan/plan.hpp"
#include "common/model/report/report.hpp"

namespace canary {

// The connections of `held_connection`, each in a process of its own. Each sends a control, again
// every two seconds unless it is idle, and the check's token once it has read a byte from `cue`.
class Holds {
 public:
  Holds(const Check& check, int cue);
  ~Holds();
  Holds(const Holds&) = delete;
  Holds& operator=(const Holds&) = delete;

  // Until each has sent its first control or has failed, and for no longer than `limit` from the
  // start.
  void await_connections(Duration limit) const;
  // No reply is read, because one to a control could pass for one to the token.
  [[nodiscard]] ProbeResult result() const;

 private:
  Duration begun_ = boot_clock();
  std::vector<pid_t> processes_;
  int connecting_ = -1;  // a pipe that closes when the last of them is done with that
  bool lacks_process_ = false;
};

// How long the token is given to get out.
constexpr Duration time_to_use_holds = 2s;

// Blocks. False if the input ended first.
bool await_cue(int cue);

}  // namespace canary
