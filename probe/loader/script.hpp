#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/model/plan/plan.hpp"
#include "probe/loader/programs.hpp"

// Writes the shell script that gets the probe running in a sandbox. docs/formats.md has the
// protocol. Safe on any thread.
//
// The script runs the probe by its path, because a descriptor would need /proc. It uses the first
// of these that works:
//   - a copy whose SHA-256 matches: on a file system shared with the launcher, in PATH, or at
//     /canary-probe
//   - a file in $TMPDIR, /tmp, /var/tmp, /dev/shm, /run, /dev, $HOME or the working directory
//   - a file in memory, made by Perl or Python
namespace canary {

// One compound command, which a shell reads to its end before it runs any of it. It makes the
// plan's first attempts, and looks for a copy of the probe. More commands must follow.
std::string loader_script(const Plan& plan, const ProbePrograms& programs);

// For `sh -c`. It prints `cannot_load_marker` and ends; or it prints `can_load_marker` and becomes
// a shell, in which the loader will run the probe with --attached and --as-workload, and
// --keep-user if asked.
std::string preflight_script(bool keeps_user);

enum class Embedding : std::uint8_t { no_program, all_programs };

// The rest of a script that needs no answers from its caller: it runs the probe on `plan_json`.
std::string script_ending(const std::string& plan_json, const ProbePrograms& programs,
                          Embedding embedding);

// loader_script() followed by script_ending().
std::string probe_script(const Plan& plan, const ProbePrograms& programs, Embedding embedding);

// Quotes the text as one word for a POSIX shell.
std::string shell_quoted(std::string_view word);

// The build of the probe that a loader asks for.
struct LoaderNeed {
  std::string processor;  // empty if it needs none
  bool has_gzip = false;
  std::string path;  // where it would look for an uploaded copy; may be empty

  // Nothing unless `output` has the loader's complete line for that run.
  static std::optional<LoaderNeed> find(std::string_view output, const std::string& run);
};

}  // namespace canary
