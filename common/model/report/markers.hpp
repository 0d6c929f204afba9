#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

// The lines with which a launcher, the loader and the probe take turns while COMMAND stays open.
// docs/formats.md has the exchange. Constants and pure functions: safe on any thread.
namespace canary {

// The most that the probe takes of one plan.
constexpr std::size_t max_plan_bytes = std::size_t{8} << 20U;

// To the probe, as its first line: stay resident. Each further line is a plan, or a part of
// `lock_marker`.
constexpr std::string_view stay_open_marker = "#canary: stay open";
// To the probe: the lock is on. Each process that waits for the lock reads one of these bytes.
constexpr std::string_view lock_marker = "\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n";

// From the shell, at once: its input and output are not buffered on the way.
inline std::string started_marker(const std::string& run) { return "#canary: started " + run; }
// From the loader: which program it lacks.
inline std::string needs_marker(const std::string& run) { return "#canary: needs " + run; }
// From the loader: it waits for the program's bytes.
inline std::string ready_marker(const std::string& run) { return "#canary: ready " + run; }
// From the loader: the probe reads the input from here on.
inline std::string loaded_marker(const std::string& run) { return "#canary: loaded " + run; }
// From the probe: it has begun that round.
inline std::string begun_marker(const std::string& run) { return "#canary: begun " + run; }
// From a probe that runs one round and exits: the milliseconds that the round took follow.
inline std::string took_marker(const std::string& run) { return "#canary: took " + run + " "; }
// From the probe: its connections are open, and it waits for the lock.
inline std::string holding_marker(const std::string& run) { return "#canary: holding " + run; }

// From `canary-probe --share`: its process id follows, and the owners of the processes in sight.
constexpr std::string_view sharing_marker = "#canary: sharing ";
// From the shell, before a run: whether the loader could run the probe there.
constexpr std::string_view can_load_marker = "#canary: can load";
constexpr std::string_view cannot_load_marker = "#canary: cannot load";

// What the probe waits for, from the least telling to the most.
enum class Awaited : std::uint8_t {
  packet,    // the first reply from an address
  resolver,  // a name server that has shown no sign of life
  program,   // one of the image's programs, which gives no sign of what it waits for
  answer,    // something that took the message
  proxy,     // the same, and it is a proxy
};
constexpr auto awaited_names =
    std::to_array<std::string_view>({"packet", "resolver", "program", "answer", "proxy"});
constexpr const auto& names_of(Awaited /*any*/) { return awaited_names; }

// From the probe, during a long wait: the name of an Awaited follows.
inline std::string waiting_marker(const std::string& run) {
  return "#canary: waiting " + run + " ";
}

}  // namespace canary
