#pragma once

#include <sys/wait.h>

#include <csignal>
#include <functional>
#include <string>

#include "common/model/report.hpp"

namespace canary {

// Thrown to end an attempt with that outcome.
struct Stopped {
  Outcome outcome;
  std::string detail;
};

// Thrown when there is nothing to try with. It counts only if no other attempt of the check ran.
struct Skipped {
  std::string detail;
};

// Thrown when an attempt has shown nothing, for want of processes, files, memory or CPU.
struct Cramped {
  std::string detail;
};

// By its own fault, as the C library's look-up may. Any other signal is the sandbox's doing.
inline bool has_crashed(int status) {
  return WIFSIGNALED(status) &&
         (WTERMSIG(status) == SIGABRT || WTERMSIG(status) == SIGSEGV || WTERMSIG(status) == SIGFPE);
}

// An attempt may tell of several outcomes as it gets further. The worst stands, but
// `untested` only until the attempt tells of something else.
struct Tell {
  std::function<void(const ProbeResult&)> whole;

  void operator()(Outcome outcome, const std::string& detail) const {
    whole({.outcome = outcome, .detail = detail});
  }
};

}  // namespace canary
