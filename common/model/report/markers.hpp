#pragma once

#include <string>
#include <string_view>

// What a launcher and a probe tell each other while COMMAND stays open. docs/formats.md has it.
namespace canary {

// The first line to the probe. Each further one is a plan, or a part of `lock_marker`.
constexpr std::string_view stay_open_marker = "#canary: stay open";
// The lock is on. Each process that waits for it takes one of these bytes.
constexpr std::string_view lock_marker = "\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n";

// From the loader, in this order: what it lacks, that it waits for the program's bytes, and that
// the probe reads the input from here on.
inline std::string needs_marker(const std::string& run) { return "#canary: needs " + run; }
inline std::string ready_marker(const std::string& run) { return "#canary: ready " + run; }
inline std::string loaded_marker(const std::string& run) { return "#canary: loaded " + run; }
// From the probe: it has begun on that round.
inline std::string begun_marker(const std::string& run) { return "#canary: begun " + run; }
// From the probe: its connections are open, and it waits for the lock.
inline std::string holding_marker(const std::string& run) { return "#canary: holding " + run; }

}  // namespace canary
