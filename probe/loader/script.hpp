#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/model/plan/plan.hpp"
#include "probe/loader/programs.hpp"

// The shell text that brings the probe into a sandbox. docs/formats.md has the protocol.
namespace canary {

// One compound command, which a shell reads to its end before it runs any of it. It makes the
// plan's first attempts, and looks for a copy of the probe. More commands must follow.
std::string loader_script(const Plan& plan, const ProbePrograms& programs);

enum class Embedding : std::uint8_t { no_program, all_programs };

// The rest of a script that needs no answers from its caller: it runs the probe on `plan_json`.
std::string script_ending(const std::string& plan_json, const ProbePrograms& programs,
                          Embedding embedding);

// Those two together.
std::string probe_script(const Plan& plan, const ProbePrograms& programs, Embedding embedding);

// A word for a POSIX shell.
std::string shell_quoted(std::string_view word);

// What a loader says that it lacks.
struct LoaderNeed {
  std::string processor;  // empty: nothing
  bool has_gzip = false;
  std::string path;  // at which it would find a copy; empty if it names none

  // Nothing unless `output` has that line for the run, whole.
  static std::optional<LoaderNeed> find(std::string_view output, const std::string& run);
};

}  // namespace canary
