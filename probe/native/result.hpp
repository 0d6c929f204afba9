#pragma once

#include <functional>
#include <string>

#include "common/model/report/report.hpp"

namespace canary {

// Thrown to end an attempt with that outcome.
struct Stopped {
  Outcome outcome;
  std::string detail;
  UntestedCause cause = UntestedCause::none;
};

inline Stopped not_tried(UntestedCause cause, std::string detail) {
  return {Outcome::untested, std::move(detail), cause};
}

// Thrown when there is nothing to try with. It counts only if no other attempt of the check ran.
struct Skipped {
  std::string detail;
};

// Thrown when an attempt has shown nothing, for want of processes, files, memory or CPU.
struct Shortage {
  std::string detail;
};

// An attempt may tell of several outcomes as it gets further. The worst stands, but
// `untested` only until the attempt tells of something else.
struct Tell {
  std::function<void(const ProbeResult&)> whole;

  void operator()(Outcome outcome, const std::string& detail) const {
    whole({.outcome = outcome, .detail = detail});
  }
  void operator()(const Stopped& stopped) const {
    whole({.outcome = stopped.outcome, .detail = stopped.detail, .cause = stopped.cause});
  }
};

}  // namespace canary
