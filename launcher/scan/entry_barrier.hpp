#pragma once

#include "common/net/socket.hpp"

// Holds back the checks that a scan starts together, until all have entered their containers.
// Entering one with no shell takes a chain of calls to the engine, which the others' probes would
// starve, and the scan would then end with that check's whole wait. The scan makes it, forks the
// checks, and destroys it. For a process with one thread.
namespace canary {

class EntryBarrier {
 public:
  EntryBarrier();

  // In a check's process. It returns when each of the others has called it or has ended, or after a
  // few seconds, or at an interruption.
  void arrive_and_wait();

 private:
  Descriptor reading_;
  Descriptor writing_;
};

}  // namespace canary
