#pragma once

#include "launcher/check/check.hpp"
#include "launcher/containers/container.hpp"

// Checks many containers, several at a time, each with a run of its own. Whatever goes wrong with
// one makes only that one UNRESOLVED. It forks, so the caller must have one thread.
namespace canary {

struct ScanResult {
  std::string name;
  // If the check failed before its verdict, this is an UNRESOLVED with no run.
  api::Verbatim<RunState> state;
  std::string problem;  // what the launcher knows of why it is UNRESOLVED; may be empty
};

struct Scan {
  RunFunction check;  // it is called in a process of its own
  api::OpenRunRequest request;
  std::size_t jobs = 0;  // the most checks at once
  std::function<void(const ScanResult&)> on_result;
  std::function<void()> on_tick;  // several times a second
};

// It throws if it is interrupted, or if none of the first checks can get a verdict, as with a wrong
// key.
void run_scan(const Scan& scan, const ContainerList& list);

}  // namespace canary
