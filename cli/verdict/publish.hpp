#pragma once

#include <functional>
#include <span>

#include "cli/client/run_steps.hpp"

namespace canary {

struct Publication {
  bool json = false;
  VerdictOptions shown;
  std::string environment;  // these two as far as they are known, in case no verdict comes
  std::string run;
};

// Prints the verdict that `obtain` returns, writes --junit and --summary, and returns the exit
// status. So that no older result can stand, those files tell of an error from the start, and of
// any that is thrown.
int publish_verdict(const Publication& wanted, const std::function<Received<RunState>()>& obtain);

// Tells those files of a command line that was refused, if `words` name them.
void publish_refusal(std::span<const std::string> words, const std::string& error);

}  // namespace canary
