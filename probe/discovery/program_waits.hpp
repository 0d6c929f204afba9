#pragma once

#include <sys/types.h>

#include <map>
#include <string>

#include "probe/engine/waits.hpp"

// Tells from its sockets in /proc what one of the image's programs is waiting for. Where that
// cannot be seen, the program gets its whole timeout. For a process with one thread.
namespace canary {

// The path of each in /proc, by its inode.
using ProgramSockets = std::map<std::string, std::string>;

class ProgramWait {
 public:
  // `slept` is how long the program has slept in all. Call it as for a WaitTimer.
  bool may_stop(pid_t program, Duration slept);

 private:
  ProgramSockets sockets_;
  Duration changed_at_{};  // these are in time slept
  Duration next_listing_{};
  Duration next_look_{};
  Awaited awaited_ = Awaited::program;
};

}  // namespace canary
