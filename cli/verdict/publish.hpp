#pragma once

#include <functional>
#include <span>

#include "cli/commands/arguments.hpp"
#include "launcher/client/runs.hpp"

// Delivers a verdict to standard output and to the files of --junit and --summary. For the main
// thread.
namespace canary {

struct Publication {
  bool json = false;
  VerdictOptions shown;
  std::string environment;  // for the files, in case no verdict comes; empty if unknown
  std::string run;          // likewise
};

// Prints the verdict that `obtain` returns, writes the files, and returns the exit status. An error
// that `obtain` throws is written to the files and thrown again.
int publish_verdict(const Publication& wanted,
                    const std::function<api::Verbatim<RunState>()>& obtain);

// Writes the error of a command line that could not be parsed to the files that `words` name.
void publish_usage_error(std::span<const std::string> words, const std::string& error);

}  // namespace canary
