#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/base/time.hpp"

// Reads an egress gateway's own log, a line at a time. It never guesses at a line.
// A pure function: safe on any thread.
namespace canary {

// One line of an egress gateway's own log.
struct GatewayEntry {
  // Of several lines for one flow, the one that is latest in this list tells what became of it.
  enum class Action : std::uint8_t {
    challenged,  // a password was asked for, and the client may come again
    handled,     // the gateway answered by itself, as to a CONNECT that it means to look into
    denied,
    passed,
  };

  [[nodiscard]] bool denies() const {
    return action == Action::denied || action == Action::challenged;
  }

  std::size_t line = 0;
  std::string target;  // a URL, or a host with its port
  Action action = Action::passed;
  std::optional<Time> time;
};

// Reads Squid's native, common and combined formats, and the JSON Lines of docs/evidence.md.
// Nothing for any other line.
std::optional<GatewayEntry> read_gateway_line(std::size_t number, std::string_view line);

}  // namespace canary
